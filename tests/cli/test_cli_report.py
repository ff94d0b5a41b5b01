"""The report: what it shows, that it stands alone, and that names from the data stay text."""

import csv
import html
import io
import json
import os
import pty
import re
import shlex
import subprocess
from html.parser import HTMLParser

import numpy as np
import pytest
from cli_support import PROGRAM, as_csv, coefficients, parsed, problem, run
from numpy.testing import assert_allclose

NAMES, X, Y = problem(60, 6)
CLASSES = np.argsort(np.argsort(Y)) // 20
TAGS = {
    *("html", "head", "meta", "style", "title", "body", "h1", "h2", "h3", "p", "pre", "footer"),
    *("table", "thead", "tbody", "tr", "th", "td", "div", "span", "bdi"),
    *("svg", "path", "polygon", "circle", "text"),
}
COMMANDS = {
    "lasso data.csv --target y": ["Cross-validation", "Path"],
    "lasso data.csv --target y --alpha 0.01 --l1-ratio 0.5": ["Path"],
    "lars data.csv --target y": ["Path", "Curve against k"],
    "omp data.csv --target y -k 6": ["Path", "Curve against k"],
    "bpdn data.csv --target y --noise 1.5 --intercept": ["Path", "Curve against k"],
    "pca data.csv -k 7 --components 2": ["Curve against k"],
    "pca data.csv -k 1:7": ["Curve against k"],
    "fda classes.csv --target y -k 6": ["Curve against k"],
    "cca data.csv classes.csv -k 4": ["Curve against k"],
    "eig square.csv -k 3 --method exact": ["Curve against k"],
}
HOSTILE = [
    "<script>alert(1)</script>",
    "</title></svg><img src=x onerror=alert(1)>",
    "=cmd|' /C calc'!A0",
    '" onload="alert(1)',
    "\x1b[2J\x1b]0;x\x07\u202e&amp;",
    "温度" * 30,
]


class Page(HTMLParser):
    """Checks that every tag is one of ours, is closed, and can neither run nor fetch anything."""

    def __init__(self, source):
        super().__init__()
        self.source, self.open, self.texts = source, [], []
        self.feed(source)
        assert self.open == []

    def handle_starttag(self, tag, attributes):
        assert tag in TAGS
        for name, value in attributes:
            assert not re.search(r"^on|src|href", name)
            assert not re.search(r"nan|inf|url\(", value)
        self.open += [tag] * (tag != "meta")

    def handle_endtag(self, tag):
        assert self.open.pop() == tag

    def handle_data(self, text):
        self.texts.append((self.open[-1] if self.open else None, text))

    def within(self, tag):
        return [text for parent, text in self.texts if parent == tag]

    def curves(self, heading):
        """The points of each curve under a heading, by its name."""
        section = self.source.split(f"<h2>{heading}</h2>")[1].split("<h2>")[0]
        found = re.findall(r'class="curve"[^>]* d="M([^"]*)"><title>([^<]*)', section)
        return {name: np.loadtxt(points.split("L"), ndmin=2) for points, name in found}


def write_table(path, names, *columns):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([names, *zip(*columns, strict=True)])


def write_tables(folder, names):
    write_table(folder / "data.csv", [*names, "y"], *X.T, Y)
    write_table(folder / "classes.csv", [*names, "y"], *X[::-1].T, CLASSES)
    write_table(folder / "square.csv", names, *np.corrcoef(X.T))


def report(folder, command):
    result = parsed(run(*shlex.split(command), "--json", "--report", "page.html", cwd=folder))
    return result, Page((folder / "page.html").read_text())


@pytest.mark.parametrize("command", COMMANDS)
def test_a_page_has_its_parts_and_changes_no_result(tmp_path, command):
    write_tables(tmp_path, NAMES)
    result, page = report(tmp_path, command)
    assert result == parsed(run(*command.split(), "--json", cwd=tmp_path))
    charts = COMMANDS[command]
    assert set(page.within("h2")) == {"Chosen variables", *charts, "Certificate", "Command"}
    assert all(page.curves(heading) for heading in charts)
    assert page.within("pre") == [f"pauca {command} --json --report page.html"]
    last = result["vectors"][-1] if "vectors" in result else result
    assert set(last["coef"]) <= set(page.within("bdi"))
    for key in {"value", "bound", "objective", "gap", "alpha", "residual_norm"} & last.keys():
        assert f"{last[key]:.6g}" in page.within("td")


def test_the_table_and_the_charts_show_the_fit(tmp_path):
    write_tables(tmp_path, NAMES)
    result, page = report(tmp_path, "lasso data.csv --target y")
    effects = dict(zip(NAMES, coefficients(result, NAMES) * X.std(axis=0), strict=True))
    rows = re.findall(
        r'<bdi>(\w+)</bdi></td><td class="number">(.*?)<.*?number">(.*?)<', page.source
    )
    order = sorted(result["coef"], key=lambda name: -abs(effects[name]))
    assert rows == [(name, f"{result['coef'][name]:.6g}", f"{effects[name]:.3g}") for name in order]

    mark = float(re.search(r'class="mark" d="M([\d.]+)', page.source)[1])
    (errors,) = page.curves("Cross-validation").values()
    assert np.interp(mark, *errors.T) == pytest.approx(errors[:, 1].max(), abs=0.1)  # y runs down
    path = page.curves("Path")
    heights = np.array([path[name][0, 1] - np.interp(mark, *path[name].T) for name in order])
    sizes = np.array([effects[name] for name in order])
    assert heights[0] / sizes[0] > 10
    assert_allclose(heights, sizes * heights[0] / sizes[0], atol=0.3)


@pytest.mark.parametrize(
    ("options", "y"),
    [
        ("", np.ones(60)),
        ("--n-alphas 1", Y),
        ("--alpha 0", Y),
        ("--alpha 1e300", Y),
        ("--alpha 1 --l1-ratio 0", Y),
        ("--alpha 1 --keep x0,x1,x2,x3,x4,x5", Y),
        ("", Y * 1e100),
        ("", Y * 1e-100),
    ],
)
def test_degenerate_fits_give_a_sound_page(tmp_path, options, y):
    (tmp_path / "data.csv").write_text(as_csv(NAMES, X, y=y))
    page = report(tmp_path, f"lasso data.csv --target y {options}")[1]
    assert "Certificate" in page.within("h2")
    assert not any(re.fullmatch("-?(nan|inf)", text) for _, text in page.texts)


def test_a_fit_that_did_not_converge_says_so_at_the_top(tmp_path):
    table = as_csv(NAMES, X, y=Y).encode()
    options = "lasso - --target y --alpha 0.01 --solver ista --max-iter 1 --report -"
    done = run(*options.split(), stdin=table)
    assert done.returncode == 3
    assert "did not converge" in Page(done.stdout).source.split("<h2>")[0]


@pytest.mark.parametrize("command", COMMANDS)
def test_names_stay_text_in_the_page_and_on_the_terminal(tmp_path, command):
    write_tables(tmp_path, HOSTILE)
    file = "<b onclick='x'>.csv"
    name, first, *rest = command.split()
    (tmp_path / first).rename(tmp_path / file)
    done = run(name, file, *rest, "--report", "page.html", cwd=tmp_path)
    assert done.returncode == 0
    page = Page((tmp_path / "page.html").read_text())
    as_json = run(name, file, *rest, "--json", cwd=tmp_path).stdout
    for text in done.stdout, done.stderr, as_json, html.unescape(page.source):
        assert not re.search("[\x00-\x09\x0b-\x1f\u202e]", text)
    shown = {*HOSTILE, r"\x1B[2J\x1B]0;x\x07\u202E&amp;"}
    assert len(shown & set(page.within("bdi"))) >= 2
    assert set(page.within("bdi")) <= {*shown, file, "classes.csv", "y"}
    assert shlex.split(page.within("pre")[0])[:3] == ["pauca", name, file]


def test_odd_names_come_back_from_a_model_file(tmp_path):
    write_tables(tmp_path, HOSTILE)
    run("omp", "data.csv", "--target", "y", "-k", 6, "-o", "model.json", cwd=tmp_path)
    assert list(json.loads((tmp_path / "model.json").read_text())["coef"]) == HOSTILE
    predicted = parsed(run("predict", "model.json", "data.csv", "--json", cwd=tmp_path))
    design = np.c_[X, np.ones(60)]
    assert_allclose(predicted["prediction"], design @ np.linalg.lstsq(design, Y)[0], atol=1e-10)


@pytest.mark.parametrize(
    "command", ["predict model.json data.csv", "classify data.csv data.csv --target y -o -"]
)
def test_labels_stay_text_in_a_spreadsheet_and_on_the_terminal(tmp_path, command):
    labels = ["=1+1", "+A1", "-A1", "@SUM(A1)", 'a,"b"', "\x1b[2J", "-7"]
    write_table(tmp_path / "data.csv", [*NAMES, "y"], *X.T, np.resize(labels, 60))
    run("fda", "data.csv", "--target", "y", "-k", 6, "-o", "model.json", cwd=tmp_path)
    rows = csv.DictReader(io.StringIO(run(*command.split(), cwd=tmp_path).stdout))
    assert {row["class"] for row in rows} == {f"'{label}" for label in labels[:4]} | {*labels[4:]}

    screen, terminal = pty.openpty()
    with subprocess.Popen([PROGRAM, *command.split()], stdout=terminal, cwd=tmp_path):
        drawn = b""
        while drawn.count(b"\n") < 61:
            drawn += os.read(screen, 4096)
    os.close(screen)
    os.close(terminal)
    assert rb"\x1B[2J" in drawn
    assert b"\x1b" not in drawn
