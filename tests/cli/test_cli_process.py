"""The program among other programs: help, terminals, signals and exhausted resources."""

import os
import pty
import re
import resource
import select
import signal
import subprocess
from pathlib import Path

import pytest
from cli_support import PROGRAM, ROOT, SANITIZED, as_csv, assert_refused, fit, lasso, problem, run

NAMES, X, Y = problem()
TABLE = as_csv(NAMES, X, y=Y)


def test_version_is_the_header_s():
    version = re.search(r'PAUCA_VERSION "(.*)"', (ROOT / "include" / "pauca.h").read_text())[1]
    assert run("--version").stdout == f"pauca {version}\n"


def test_help_gives_defaults():
    assert re.search(r"--folds K .*\[5\]", run("lasso", "--folds", 9, "--help").stdout)


@pytest.mark.parametrize("command", ["lasso", "lars", "omp", "bpdn", "encode"])
def test_help_and_the_manual_have_the_same_options(command):
    assert f"  {command} " in run("--help").stdout
    done = run(command, "--help")
    assert (done.returncode, done.stderr) == (0, "")
    manual = (ROOT / "docs" / "command-line.md").read_text()
    rows = re.findall(r"^\| `(--[\w-]+).*?` \| ([a-z, ]+) \|", manual, re.MULTILINE)
    listed = [option for option, users in rows if {command, "all"} & set(users.split(", "))]
    assert sorted(re.findall(r"^  (--[\w-]+)", done.stdout, re.MULTILINE)) == sorted(listed)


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


def test_long_work_shows_progress_on_a_terminal_only_and_ctrl_c_ends_it(tmp_path):
    names, wide, y = problem(200, 1000)
    path = tmp_path / "slow.csv"
    path.write_text(as_csv(names, wide, y=y))
    command = [PROGRAM, "lasso", path, "--target", "y", "--threads", "1"]
    command += ["--folds", "200", "--n-alphas", "5000"]

    def start(stderr):
        return subprocess.Popen(
            command,
            stdout=subprocess.PIPE,
            stderr=stderr,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )

    screen, terminal = pty.openpty()
    with start(subprocess.PIPE) as piped, start(terminal) as shown:
        drawn = b""
        while drawn.count(b"cross-validating") < 3 and select.select([screen], [], [], 20)[0]:
            drawn += os.read(screen, 4096)
        for process in (piped, shown):
            process.send_signal(signal.SIGINT)
        assert re.search(rb"\rcross-validating \[[= ]+\] +\d+%", drawn)
        assert piped.communicate() == (b"", b"")
        assert shown.wait() == piped.wait() == -signal.SIGINT
    os.close(screen)
    os.close(terminal)
