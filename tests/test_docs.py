"""Every example in the docs runs, every link leads somewhere, and the reference is up to date.

The blocks of a page run in order, in a scratch folder with a copy of ``specs/``:

- a block whose first line is a comment that holds only a file name is first saved there;
- each ``python`` block runs, in one namespace for the page;
- each ``$ `` line of a ``console`` block runs in a shell, and must succeed unless the sample output
  below it shows an ``error:``;
- a ``toml`` block must parse. Other languages, such as ``sh`` and ``text``, are left alone.

The examples of release 0.1.0's manual, kept in ``fixtures/manual-0.1.0``, run in the same way.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
import tomli
from markdown_it import MarkdownIt

import secim
import secim.testing
from tools.make_reference import reference

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
RELEASED_PAGES = sorted(ROOT.glob("tests/fixtures/manual-0.1.0/*.md"))
FILE_NAME = re.compile(r"# ([\w./-]+\.\w+)\n")
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)

# One process for a page's Python and commands, so that each sees the files of the blocks before it.
RUNNER = """
def _run_steps(namespace):
    import json, pathlib, subprocess, sys
    for action, place, text, detail in json.loads(sys.argv[1]):
        if action == "save":
            pathlib.Path(detail).parent.mkdir(parents=True, exist_ok=True)
            pathlib.Path(detail).write_text(text, encoding="utf-8")
        elif action == "python":
            exec(compile(text, place, "exec"), namespace)
        elif bool(status := subprocess.run(text, shell=True).returncode) != detail:
            sys.exit(f"{place}: status {status} from: {text}")
_run_steps(globals())
"""

pages = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def tokens_of(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def steps_of(page):
    for block in (token for token in tokens_of(page) if token.type == "fence"):
        place, text = f"{page.name}, the block at line {block.map[0] + 1}", block.content
        if block.info == "toml":
            tomli.loads(text)
        if block.info != "console" and (file := FILE_NAME.match(text)):
            yield "save", place, text, file[1]
        if block.info == "python":
            yield "python", place, text, None
        elif block.info == "console":
            for command, output in COMMAND.findall(text):
                yield "shell", place, command, bool(re.search("^error:", output, re.MULTILINE))


def examples_of(page):
    return [(action, text, detail) for action, _, text, detail in steps_of(page)]


def run_page(page, folder):
    shutil.copytree(ROOT / "specs", folder / "specs")
    return subprocess.run(
        [sys.executable, "-c", RUNNER, json.dumps(list(steps_of(page)))],
        cwd=folder,
        env={**os.environ, "PATH": sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        check=False,
    )


def links_of(page):
    spans = [span for token in tokens_of(page) for span in token.children or ()]
    links = filter(None, (span.attrGet("href") or span.attrGet("src") for span in spans))
    return [link for link in map(urlsplit, links) if not link.scheme]


def anchors_of(page):
    """The anchors that GitHub makes of a page's headings."""
    tokens = tokens_of(page)
    headings = [tokens[at + 1] for at, token in enumerate(tokens) if token.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", each.content.lower()).replace(" ", "-") for each in headings}


@pages
def test_the_examples_run(page, tmp_path):
    done = run_page(page, tmp_path)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("page", RELEASED_PAGES, ids=lambda page: page.name)
def test_the_released_examples_run(page, tmp_path):
    # A page that is still in the manual, step for step, has just been run.
    if examples_of(page) not in map(examples_of, PAGES):
        test_the_examples_run(page, tmp_path)


@pages
def test_relative_links_resolve(page):
    for link in links_of(page):
        target = page.parent / unquote(link.path) if link.path else page
        assert target.exists(), link.geturl()
        if link.fragment and target.suffix == ".md":
            assert unquote(link.fragment) in anchors_of(target), link.geturl()


def test_every_name_for_readers_is_in_the_manual():
    section = (ROOT / "docs/plugins.md").read_text(encoding="utf-8").partition("### Readers")[2]
    names = ["TextCellReader", "read_utf8", "reading_errors", "require_size", *secim.cells.__all__]
    assert [name for name in names if not re.search(rf"`(secim\.)?{name}\b", section)] == []


def test_the_reference_is_up_to_date():
    written = (ROOT / "docs/reference.md").read_text(encoding="utf-8")
    assert written == reference(), "run: python -m tools.make_reference > docs/reference.md"


@pytest.mark.parametrize(
    ("example", "works"),
    [
        ("```python\nx = 1\n```\n```python\nassert x == 1\n```", True),
        ("```python\nassert False\n```", False),
        ("```toml\n# a.toml\n```\n```console\n$ test -f \\\n  a.toml\nsample output\n```", True),
        ("```console\n$ true\n$ false\n```", False),
        ("```console\n$ false\nerror: as shown\n```", True),
        ("```console\n$ true\nerror: not any more\n```", False),
    ],
)
def test_a_broken_example_is_noticed(example, works, tmp_path):
    (page := tmp_path / "page.md").write_text(example + "\n")
    assert (run_page(page, tmp_path).returncode == 0) == works


def test_every_public_name_is_in_the_manual():
    manual = "".join(page.read_text(encoding="utf-8") for page in ROOT.glob("docs/*.md"))
    names = [*secim.__all__, *secim.testing.__all__]
    assert [name for name in names if not re.search(rf"[.`]{name}\b", manual)] == []
