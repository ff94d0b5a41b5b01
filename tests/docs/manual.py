"""Reads a page of the manual: its fenced blocks, its links, and the output that it promises."""

import math
import re
from typing import NamedTuple

FENCE = re.compile(r"^( *)```(\w*)\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)
NUMBER = r"[-+]?(?:\d+(?:\.\d+)?|\.\d+)(?:e[-+]?\d+)?"
TOKEN = re.compile(rf"\.\.\.|{NUMBER}|[^\W\d]+|\S")


class Block(NamedTuple):
    language: str
    line: int  # of its first line, from 1
    text: str


def blocks_of(page):
    """Those to run: all but any right under `<!-- not run: REASON -->`."""
    for fence in FENCE.finditer(page):
        before = page[: fence.start()].splitlines()
        if not (before and re.fullmatch(r" *<!-- not run: .+ -->", before[-1])):
            text = re.sub(f"^{fence[1]}", "", fence[3], flags=re.MULTILINE)
            yield Block(fence[2], len(before) + 2, text)


def sessions_of(text):
    """Each command of a console block, with the lines under it."""
    assert text.startswith("$ "), "a console block starts with a command"
    for part in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]:
        yield re.fullmatch(r"((?:[^\n]*\\\n)*[^\n]*)\n(.*)", part, re.DOTALL).groups()


def tokens_of(text):
    """Words, signs and numbers. A number after the word "gap" on its line becomes NaN."""
    for line in text.splitlines():
        free = False
        for token in TOKEN.findall(line):
            free |= token == "gap"
            yield (math.nan if free else float(token)) if re.fullmatch(NUMBER, token) else token


def agree(promised, actual):
    if isinstance(promised, float) and isinstance(actual, float):
        return math.isnan(promised) or math.isclose(promised, actual, rel_tol=1e-4)
    return promised == actual


def matches(promised, actual):
    """Spacing is free, numbers agree to 1e-4, and `...` stands for anything."""
    tokens, places = list(tokens_of(actual)), {0}
    for wanted in tokens_of(promised):
        if wanted == "..." and places:
            places = set(range(min(places), len(tokens) + 1))
        else:
            places = {k + 1 for k in places if k < len(tokens) and agree(wanted, tokens[k])}
    return len(tokens) in places


def anchors_of(page):
    """As GitHub makes them from the headings."""
    anchors = set()
    for heading in re.findall(r"^#+ (.*)", FENCE.sub("", page), re.MULTILINE):
        anchor = first = re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")
        for repeat in range(1, len(anchors) + 1):
            anchor = f"{first}-{repeat}" if anchor in anchors else anchor
        anchors.add(anchor)
    return anchors


def relative_links_of(page):
    prose = re.sub(r"`[^`]*`", "", FENCE.sub("", page))
    return [link for link in re.findall(r"\]\(([^)\s]+)\)", prose) if ":" not in link]
