"""Runs the examples of the README and of each page in docs/, and follows their links.

A page's blocks run in order, in a folder that holds diabetes.csv, wine.csv and iris.csv.

- `python` blocks share a namespace, and warnings are errors. One with `>>>` is a doctest.
- In a `console` block each `$ command` runs in bash. The lines under it must match what it prints,
  as `manual.matches` says. Without any, it must exit with 0.
- `c` blocks are joined and compiled, after the usual headers. If they have a main, it is run.
- Other blocks are not run, nor is one right under a line `<!-- not run: REASON -->`.
"""

import doctest
import os
import re
import shutil
import subprocess
from pathlib import Path

import matplotlib
import pytest
from manual import anchors_of, blocks_of, matches, relative_links_of, sessions_of
from sklearn.datasets import load_diabetes, load_iris, load_wine

import pauca

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("PAUCA_PROGRAM", ROOT / "build" / "pauca")).resolve().parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
HEADERS = "assert inttypes math stdbool stddef stdint stdio stdlib string pauca"

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
matplotlib.use("agg")


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")
    diabetes = load_diabetes(as_frame=True, scaled=False).frame
    diabetes.columns = ["age", "sex", "bmi", "map", "tc", "ldl", "hdl", "tch", "ltg", "glu", "y"]
    wine = load_wine(as_frame=True).frame.rename(columns={"target": "cultivar"})
    flowers = load_iris(as_frame=True)
    iris = flowers.data.rename(columns=lambda name: name.removesuffix(" (cm)").replace(" ", "_"))
    iris["species"] = flowers.target_names[flowers.target]
    for name, table in {"diabetes": diabetes, "wine": wine, "iris": iris}.items():
        table.to_csv(folder / f"{name}.csv", index=False, float_format="%.10g")
    return folder


def run_python(page, block, namespace):
    if not re.search(r"^>>>", block.text, re.MULTILINE):
        exec(compile("\n" * (block.line - 1) + block.text, page, "exec"), namespace)
        return
    test = doctest.DocTestParser().get_doctest(block.text, {}, page.name, str(page), block.line - 1)
    test.globs, report = namespace, []
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    if runner.run(test, out=report.append, clear_globs=False).failed:
        pytest.fail("".join(report), pytrace=False)


def run_console(page, block):
    for command, promised in sessions_of(block.text):
        done = subprocess.run(
            ["bash", "-c", command],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=120,
        )
        if not (matches(promised, done.stdout) if promised.strip() else done.returncode == 0):
            pytest.fail(
                f"{page.name}, line {block.line}: $ {command}\n"
                f"exited with {done.returncode} and printed\n{done.stdout}",
                pytrace=False,
            )


def run_c(page, blocks):
    source = "".join(f"#include <{name}.h>\n" for name in HEADERS.split())
    source += "".join(f'#line {block.line} "{page}"\n{block.text}' for block in blocks)
    Path("example.c").write_text(source)
    command = [os.environ.get("CC", "cc"), "-Wall", "-Werror", f"-I{ROOT / 'include'}", "example.c"]
    if not re.search(r"\bint main\(", source):
        subprocess.run([*command, "-c"], check=True)
        return
    library = next(BUILD.rglob("libpauca.so"))
    linking = [library, f"-Wl,-rpath,{library.parent}", "-lm", "-o", "example"]
    subprocess.run([*command, *linking], check=True)
    subprocess.run(["./example"], check=True, timeout=120)


@each_page
def test_examples(page, tables, tmp_path, monkeypatch):
    shutil.copytree(tables, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(BUILD), prepend=os.pathsep)
    blocks, namespace = list(blocks_of(page.read_text())), {"__name__": "__main__"}
    c_blocks = [block for block in blocks if block.language == "c"]
    for block in blocks:
        if block.language == "python":
            run_python(page, block, namespace)
        elif block.language == "console":
            run_console(page, block)
        elif c_blocks and block is c_blocks[-1]:
            run_c(page, c_blocks)


@each_page
def test_links(page):
    broken = []
    for link in relative_links_of(page.read_text()):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        if not target.exists() or (anchor and anchor not in anchors_of(target.read_text())):
            broken.append(link)
    assert broken == []


def test_the_references_list_every_name_and_command():
    page = (ROOT / "docs" / "python.md").read_text()
    assert [name for name in pauca.__all__ if not re.search(rf"[`.]{name}[`(]", page)] == []
    usage = subprocess.check_output([BUILD / "pauca", "--help"], text=True)
    page = (ROOT / "docs" / "command-line.md").read_text()
    commands = re.findall(r"^  (\w+)  +\w", usage, re.MULTILINE)
    assert [name for name in commands if not re.search(rf"`{name}[` ]", page)] == []


@pytest.mark.parametrize(
    ("promised", "actual", "expected"),
    [
        ("bmi  5.30303", "bmi 5.3031", True),
        ("bmi  5.30303", "bmi 5.304", False),
        ("bmi  5.3", "bmi -5.3", False),
        ("gap 3e-11 converged\nk 4", "gap 0 converged\nk 4", True),
        ("gap 3e-11 converged\nk 4", "gap 0 converged\nk 5", False),
        ("gap 3e-11 converged", "gap 0 NOT converged", False),
        ("a\n...\nz 1", "a\nz 2\nz 1", True),
        ("a\n...\nz 1", "a\nz 1\nz 2", False),
        ("b ...", "a b", False),
        ("a", "a\nwarning", False),
    ],
)
def test_what_counts_as_the_same_output(promised, actual, expected):
    assert matches(promised, actual) is expected
