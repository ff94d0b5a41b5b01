"""The program among other programs: terminals, signals and exhausted resources."""

import os
import pty
import re
import resource
import select
import signal
import subprocess
import termios
from pathlib import Path

import pytest
from cli_support import PROGRAM, ROOT, SANITIZED, as_csv, assert_refused, fit, lasso, problem, run

NAMES, X, Y = problem()
TABLE = as_csv(NAMES, X, y=Y)


def test_version_is_the_header_s():
    version = re.search(r'PAUCA_VERSION "(.*)"', (ROOT / "include" / "pauca.h").read_text())[1]
    assert run("--version").stdout == f"pauca {version}\n"


def test_file_pipe_and_redirection_agree_and_leave_the_file_alone(tmp_path):
    path = tmp_path / "-données [1].csv"
    path.write_text(TABLE)
    assert fit(path) == fit(TABLE)
    with path.open("rb") as file:
        command = [PROGRAM, "lasso", "-", "--target", "y"]
        redirected = subprocess.run(command, stdin=file, capture_output=True, text=True)
    assert redirected.stdout == lasso(path).stdout
    assert run("lasso", "--target", "y", "--", path.name, cwd=tmp_path).stdout == redirected.stdout
    assert path.read_text() == TABLE


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize("arguments", ["--version", "lasso - --target y --alpha 1 --json"])
def test_failed_write_is_an_error(arguments):
    with open("/dev/full", "wb") as full:
        done = run(*arguments.split(), stdin=TABLE.encode(), stdout=full)
    assert_refused(done, 1, "cannot write to standard output", "No space left")


@pytest.mark.parametrize(
    "arguments",
    [
        "lasso table.csv --target y --alpha 1",
        "classify table.csv table.csv --target y",
        "deconvolve table.csv --filters table.csv --filter-shape 6 --shape 6 --alpha 1e4",
    ],
)
def test_absent_device_is_an_error(tmp_path, arguments):
    (tmp_path / "table.csv").write_text(TABLE)
    hidden = {"cwd": tmp_path, "env": os.environ | {"CUDA_VISIBLE_DEVICES": ""}}
    assert run(*arguments.split(), "--device", "cpu", **hidden).returncode == 0
    assert_refused(run(*arguments.split(), "--device", "cuda", **hidden), 1, "--device cuda: ")


@pytest.mark.skipif(SANITIZED, reason="the sanitizers need unlimited address space")
@pytest.mark.parametrize(
    ("rows", "options"), [(150_000, []), (100, ["--n-alphas", 10**6, "--folds", 100])]
)
def test_exhausted_memory_is_an_error(tmp_path, rows, options):
    def limit_memory():
        resource.setrlimit(resource.RLIMIT_AS, (100 << 20, 100 << 20))

    path = tmp_path / "large.csv"
    header = "".join(f"x{j}," for j in range(99)) + "y\n"
    path.write_text(header + ("1," * 99 + "2\n" + "3," * 99 + "5\n") * (rows // 2))
    done = run("lasso", path, "--target", "y", "--threads", 1, *options, preexec_fn=limit_memory)
    assert_refused(done, 1, "memory")


@pytest.mark.parametrize(
    ("arguments", "activity", "detail"),
    [
        ("lasso slow.csv --target y --folds 200 --n-alphas 5000", b"cross-validating", rb" +\d+%"),
        (
            "deconvolve slow.csv --filters slow.csv --shape 200x1001 --filter-shape 50x1001 "
            "--alpha 1 --solver ista",
            b"coding",
            rb" +\d+ s  relative gap \d",
        ),
    ],
)
def test_long_work_shows_progress_on_a_terminal_only_and_ctrl_c_ends_it(
    tmp_path, arguments, activity, detail
):
    names, wide, y = problem(200, 1000)
    (tmp_path / "slow.csv").write_text(as_csv(names, wide, y=y))
    command = [PROGRAM, *arguments.split(), "--threads", "1"]

    def start(stderr):
        return subprocess.Popen(
            command,
            stdout=subprocess.PIPE,
            stderr=stderr,
            cwd=tmp_path,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )

    screen, terminal = pty.openpty()
    with start(subprocess.PIPE) as piped, start(terminal) as shown:
        drawn, bar = b"", re.compile(rb"\r%b +\[[= ]+\]%b" % (activity, detail))
        while len(bar.findall(drawn)) < 3 and len(drawn) < 30_000:
            if not select.select([screen], [], [], 20)[0]:
                break
            drawn += os.read(screen, 4096)
        for process in (piped, shown):
            process.send_signal(signal.SIGINT)
        assert bar.search(drawn)
        assert piped.communicate() == (b"", b"")
        assert shown.wait() == piped.wait() == -signal.SIGINT
    os.close(screen)
    os.close(terminal)


def test_work_that_reports_nothing_shows_a_bar_that_fits_and_is_erased():
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 40))
    command = [PROGRAM, "lasso", "-", "--target", "y", "--alpha", "1"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=terminal, stderr=terminal) as slow:
        assert select.select([screen], [], [], 20)[0]
        slow.communicate(TABLE.encode())
    drawn = b""
    while select.select([screen], [], [], 0.2)[0]:
        drawn += os.read(screen, 4096)
    os.close(screen)
    os.close(terminal)
    bars, result = drawn.decode().split("\r" + " " * 39 + "\r")
    assert bars.startswith("\rreading          [")
    assert {len(bar) for bar in bars.split("\r")[1:]} == {39}
    assert result.replace("\r\n", "\n") == lasso(TABLE, "--alpha", 1).stdout
