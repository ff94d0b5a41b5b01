"""Output files: replaced whole or not at all, and never in the place of an input."""

import os
import resource
import signal
import stat
import subprocess

import pytest
from cli_support import PROGRAM, assert_refused, run_on_files

FILES = {
    "signal.csv": "3\n1\n4\n1\n5\n" * 40,
    "one.csv": "1\n",
    "table.csv": "a,b,y\n" + "1,2,u\n" * 200,
}
DECONVOLVE = "deconvolve signal.csv --filters one.csv --alpha 0.5"
WRITERS = [
    "omp table.csv --target a --ignore y -o",
    "classify table.csv table.csv --target y -o",
    f"{DECONVOLVE} -o",
    f"{DECONVOLVE} --reconstruction",
]


@pytest.fixture(params=WRITERS)
def write(request, tmp_path):
    return lambda path, **options: run_on_files(
        tmp_path, FILES, *request.param.split(), path, **options
    )


def test_a_file_is_replaced_through_its_link_and_keeps_its_mode(write, tmp_path):
    old = tmp_path / "old.txt"
    old.write_text("earlier")
    old.chmod(0o640)
    (tmp_path / "link.txt").symlink_to(old)
    assert write("link.txt").returncode == write("new.txt", umask=0o022).returncode == 0
    assert old.read_text() == (tmp_path / "new.txt").read_text() == write("-").stdout
    assert stat.S_IMODE(old.stat().st_mode) == 0o640
    assert stat.S_IMODE((tmp_path / "new.txt").stat().st_mode) == 0o644


def test_a_failed_write_leaves_the_old_file(write, tmp_path):
    def limit_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    (tmp_path / "old.txt").write_text("earlier")
    assert_refused(write("old.txt", preexec_fn=limit_files), 1, "cannot write old.txt", "too large")
    assert (tmp_path / "old.txt").read_text() == "earlier"
    assert {path.name for path in tmp_path.iterdir()} == {*FILES, "old.txt"}


def test_a_write_that_a_signal_ends_leaves_nothing_behind(write, tmp_path):
    def limit_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    assert write("new.txt", preexec_fn=limit_files).returncode == -signal.SIGXFSZ
    assert {path.name for path in tmp_path.iterdir()} == set(FILES)


def test_a_pipe_is_written_in_place(write, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    reader = os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)
    assert write("pipe").returncode == 0
    with open(reader) as pipe:
        assert pipe.read() == write("-").stdout


@pytest.mark.parametrize(
    ("path", "cause"), [("absent/out.csv", "No such file"), (".", "directory")]
)
def test_a_path_that_cannot_be_written_is_refused_before_any_reading(tmp_path, path, cause):
    done = run_on_files(tmp_path, {}, *DECONVOLVE.split(), "-o", path)
    assert_refused(done, 1, f"cannot write {path}", cause)


@pytest.mark.parametrize("command", WRITERS)
def test_inputs_are_never_written(tmp_path, command):
    name = command.split()[1]
    (tmp_path / "link.txt").symlink_to(name)
    assert_refused(run_on_files(tmp_path, FILES, *command.split(), "link.txt"), 2, "is an input")
    with (tmp_path / name).open() as file:
        arguments = [PROGRAM, *command.replace(name, "-", 1).split(), name]
        assert (
            subprocess.run(arguments, stdin=file, cwd=tmp_path, capture_output=True).returncode == 2
        )
    assert (tmp_path / name).read_text() == FILES[name]


def test_two_outputs_need_two_files(tmp_path):
    done = run_on_files(tmp_path, FILES, *DECONVOLVE.split(), "-o", "x", "--reconstruction", "./x")
    assert_refused(done, 2, "both name")
