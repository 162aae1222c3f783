"""The manual's examples run and print what the page shows, its links work, and its reference parts match the source.

A page's `console`, `sql` and `python` blocks run in order, in a copy of the folder that the tutorial leaves. The README
starts in an empty folder. A block whose first line is a comment that starts "Not run" is left out.

Shown output is the lines after a `$ command`, or an `output` block after a `sql` or `python` block. It is compared with
standard output as doctest does: `...` matches any text, and all runs of white space are equal.
"""

import doctest
import re
import runpy
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest
from small_corpora import FRAMES

import srldb
from srldb.sample import SAMPLE

ROOT = Path(__file__).parents[1]
README = ROOT / "README.md"
INDEX = ROOT / "docs/README.md"
TUTORIAL = ROOT / "docs/getting-started.md"
PAGES = [README, *sorted(ROOT.glob("docs/**/*.md")), ROOT / "benchmarks/README.md"]

BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)
NOT_RUN = re.compile(r"(#|--) Not run")
# A command goes on past the end of a line inside quotes, or after a backslash.
COMMAND = re.compile(r"""^\$ ((?:"[^"]*"|'[^']*'|\\\n|[ ]\#.*|.)+)""", re.MULTILINE)
QUOTED = re.compile(r""""[^"$`]*"|'[^']*'| #.*""")

# The files that a reader brings, as parts of small corpora. A relative path is under SRLDB_DATA.
STAND_INS = {
    "en_ewt-up-train.conllu": (SAMPLE, slice(30, None), None),
    "en_ewt-up-dev.conllu": (SAMPLE, slice(30), None),
    "parsed.conllu": (SAMPLE, slice(5), "conllu"),
    "de-up-dev.conllu": (SAMPLE, slice(60), None),
    "CoNLL2009-ST-Spanish-train.txt": (Path("conll09/es-trial.txt"), slice(10, None), None),
    "CoNLL2009-ST-evaluation-Spanish.txt": (Path("conll09/es-trial.txt"), slice(10), None),
}
SPACY = "en_core_web_sm"
SLOW_PAGES = ["engineer-features", "reproduce-conll2009", "reproduce-tosik"]


class Example(NamedTuple):
    kind: str
    code: str
    shown: str = ""  # empty where the page shows no output


def examples(text):
    found, previous = [], None
    for kind, code in BLOCK.findall(text):
        if kind in ("text", "json", "toml") or NOT_RUN.match(code):
            kind = None
        elif kind == "output":
            assert previous in ("sql", "python"), f"This output follows no sql or python block that is run:\n{code}"
            found[-1] = found[-1]._replace(shown=code)
        elif kind in ("sql", "python"):
            found.append(Example(kind, code))
        else:
            before, *parts = COMMAND.split(code)
            assert kind == "console" and parts and not before, f"This block cannot be run:\n{code}"
            found += [Example(kind, *pair) for pair in zip(parts[::2], map(str.strip, parts[1::2]), strict=True)]
        previous = kind
    return found


def compare(example, printed):
    checker, flags = doctest.OutputChecker(), doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    if example.shown and not checker.check_output(example.shown, printed, flags):
        difference = checker.output_difference(doctest.Example(example.code, example.shown), printed, flags)
        pytest.fail(f"The page shows other output for:\n{example.code}\n{difference}", pytrace=False)


def each(pages, slow=()):
    cases = [pytest.param(page, marks=[pytest.mark.slow] * (page.stem in slow)) for page in pages]
    return pytest.mark.parametrize("page", cases, ids=lambda page: str(page.relative_to(ROOT)))


@pytest.fixture
def run_page(cli, request, monkeypatch, capsys):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=":")

    def provide_files(code):
        for name, (source, part, format) in STAND_INS.items():
            if name in code and not Path(name).exists():
                path = source if source.is_absolute() else request.getfixturevalue("data") / source
                srldb.write(list(srldb.read(path))[part], name, format)
        if "import frames" in code:
            Path("frames").mkdir()
            Path("frames/give.xml").write_text(FRAMES)

    def output_of(example, names):
        kind, code, shown = example
        if kind == "python":
            capsys.readouterr()
            exec(code, names)
            return capsys.readouterr().out
        if kind == "sql":
            assert shown or srldb.open().sql(code), f"This query finds no row:\n{code}"
            return shown and cli("sql", "-", stdin=code.encode()).out
        if code.startswith("srldb ") and not re.search(r"[|<>;&$*`]", QUOTED.sub("", code)):
            return cli(*shlex.split(code.replace("\\\n", ""), comments=True)[1:]).out  # spares a second of start-up
        return subprocess.check_output(["bash", "-e", "-o", "pipefail", "-c", code], encoding="utf-8")

    def run(text):
        names = {}
        for example in examples(text):
            if SPACY in example.code:
                request.getfixturevalue("pipeline")
            provide_files(example.code)
            compare(example, output_of(example, names))

    return run


@pytest.fixture(scope="module")
def after_tutorial(tmp_path_factory):
    return tmp_path_factory.mktemp("manual") / "after-tutorial"


@each([page for page in PAGES if examples(page.read_text("utf-8"))], slow=SLOW_PAGES)
def test_examples_print_what_the_page_shows(page, run_page, after_tutorial):
    if page != README:
        if page == TUTORIAL or not after_tutorial.exists():
            shutil.copy(SAMPLE, ".")
            run_page(TUTORIAL.read_text("utf-8"))
            shutil.copytree(".", after_tutorial, dirs_exist_ok=True)
        shutil.copytree(after_tutorial, ".", dirs_exist_ok=True)
    if page != TUTORIAL:
        run_page(page.read_text("utf-8"))


@pytest.mark.parametrize(
    "text",
    [
        "```console\n$ true\n$ echo the answer is 42\nthe ... is {}\n$ true\n```",
        '```console\n$ srldb sql "SELECT 6 * 7 AS answer"\nanswer\n...\n{}\n```',
        "```sql\nSELECT 6 * 7 AS answer\n```\n\n```output\nanswer\n...\n{}\n```",
        "```python\nprint(6 * 7)\n```\n\n```output\n{}\n```",
    ],
    ids=["shell", "srldb", "sql", "python"],
)
def test_wrong_output_fails_the_comparison(text, run_page, saved):
    run_page(text.format(42))
    with pytest.raises(pytest.fail.Exception, match="The page shows other output"):
        run_page(text.format(43))


def test_output_of_a_block_that_is_not_run_cannot_pass_as_compared():
    with pytest.raises(AssertionError, match="follows no sql or python block"):
        examples("```python\nprint(1)\n```\n```python\n# Not run\nprint(2)\n```\n```output\n2\n```")


def prose(page):
    return BLOCK.sub("", page.read_text("utf-8"))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    """The file and the anchor of each relative link."""
    found = re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", re.sub("`[^`]*`", "", prose(page)))
    return [((page.parent / path).resolve() if path else page, anchor) for path, anchor in found]


@each(PAGES)
def test_links_lead_somewhere(page):
    for target, anchor in links(page):
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_every_page_is_linked_from_the_index():
    assert INDEX in {target for target, _ in links(README)}
    assert set(PAGES) - {target for target, _ in links(INDEX)} <= {README, INDEX}


@each([page for page in PAGES if "<!-- generated" in page.read_text("utf-8")])
def test_reference_matches_the_source(page):
    text = page.read_text("utf-8")
    assert runpy.run_path(str(ROOT / "docs/generate.py"))["refreshed"](text) == text, "Run: python docs/generate.py"
