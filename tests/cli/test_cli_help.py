"""Help, the man page and suggestions."""

import re
import shlex
import subprocess

import pytest
from cli_support import assert_refused, run

COMMANDS = re.findall(r"^  (\w+)  +\w", run("--help").stdout, re.MULTILINE)


def words(text):
    return "".join(text.split())


@pytest.fixture(scope="module")
def man_page():
    done = subprocess.run(
        ["groff", "-man", "-Tascii", "-ww", "-P-cbou", "-rHY=0"],
        input=run("--man").stdout,
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def test_commands_are_listed():
    assert {"lasso", "omp", "lars", "bpdn", "encode", "classify", "pca", "eig"} < set(COMMANDS)


@pytest.mark.parametrize("command", COMMANDS)
def test_help_fits_a_terminal_and_its_examples_parse(command, tmp_path):
    done = run(command, "--help")
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout == run("help", command).stdout
    assert max(map(len, done.stdout.splitlines())) <= 80
    examples = done.stdout.split("Examples:\n")[1].replace("\\\n", "").splitlines()
    assert examples
    for example in examples:
        program, *arguments = shlex.split(example.split(" > ")[0])
        assert (program, arguments[0]) == ("pauca", command)
        assert_refused(run(*arguments, cwd=tmp_path), 1, "No such file")


@pytest.mark.parametrize("command", COMMANDS)
def test_man_page_says_what_help_does(command, man_page):
    section = man_page.split(f"\nPAUCA {command.upper()}\n")[1]
    section = re.split(r"\n[A-Z]", section)[0]
    text = run(command, "--help").stdout.removeprefix("Usage: ")
    text = re.sub(r"Exit status: .*", "", text)
    text = re.sub(r" (\S+)(, -\w) \1", r"\2 \1", text)  # --output FILE, -o FILE
    assert words(section) == words(text)


def test_help_gives_defaults_whatever_else_is_given():
    text = run("lasso", "--folds", 9, "--help").stdout
    for pattern in r"--folds K .*\[5\]", r"--tol T .*\[1e-08\]", r"--rule .*\[min\]":
        assert re.search(pattern, text)


@pytest.mark.parametrize(
    ("arguments", "phrase"),
    [
        ("lassso", 'did you mean "lasso"?'),
        ("LASSO", 'did you mean "lasso"?'),
        ("deconv", 'did you mean "deconvolve"?'),
        ("help calssify", 'did you mean "classify"?'),
        ("--verison", 'did you mean "--version"?'),
        ("frobnicate", "see pauca --help"),
        ("lasso a.csv --aplha 1", "did you mean --alpha?"),
        ("lasso a.csv -alpha 1", "did you mean --alpha?"),
        ("lasso a.csv --l1_ratio=0.5", "did you mean --l1-ratio?"),
        ("lasso a.csv --lambda 1", "did you mean --alpha?"),
        ("lasso a.csv --n_jobs 1", "did you mean --threads?"),
        ("lasso a.csv --no-standardise", "did you mean --no-standardize?"),
        ("lasso a.csv --solver fsita", 'did you mean "fista"?'),
        ("omp a.csv --lambda 1", "see pauca omp --help"),
        ("lasso a.csv --" + "x" * 5000, "see pauca lasso --help"),
    ],
    ids=lambda value: value[:30],
)
def test_suggestions(arguments, phrase):
    assert_refused(run(*arguments.split()), 2, phrase)
