"""The manual's examples run, its links lead somewhere, and its reference parts match the source.

A page's `console`, `sql` and `python` blocks run in order, in a copy of the folder that the README's examples leave.
The README's block that needs spaCy runs last, and leaves nothing in that folder.
A block whose first line is a comment that starts "Not run" is left out. Output shown on a page is not compared.
"""

import re
import runpy
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from small_corpora import FRAMES

import srldb
from srldb.sample import SAMPLE

ROOT = Path(__file__).parents[1]
README = ROOT / "README.md"
PAGES = [README, *sorted(ROOT.glob("docs/**/*.md")), ROOT / "benchmarks/README.md"]

BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)
NOT_RUN = re.compile(r"(#|--) Not run")
# A command goes on past the end of a line inside quotes, or after a backslash.
COMMAND = re.compile(r"""^\$ ((?:"[^"]*"|'[^']*'|\\\n|[ ]\#.*|.)+)""", re.MULTILINE)
QUOTED = re.compile(r""""[^"$`]*"|'[^']*'| #.*""")

# The files that pages name, as parts of small corpora. A relative path is under SRLDB_DATA.
STAND_INS = {
    "en_ewt-up-train.conllu": (SAMPLE, slice(30, None), None),
    "en_ewt-up-dev.conllu": (SAMPLE, slice(30), None),
    "new.conllu": (SAMPLE, slice(5), "conllu"),
    "parsed/": (SAMPLE, slice(5), "conllu"),
    "de-up-dev.conllu": (SAMPLE, slice(60), None),
    "CoNLL2009-ST-Spanish-train.txt": (Path("conll09/es-trial.txt"), slice(10, None), None),
    "CoNLL2009-ST-evaluation-Spanish.txt": (Path("conll09/es-trial.txt"), slice(10), None),
}
NEWS = "Acme acquired a small bakery.\n"
SPACY = "en_core_web_sm"


def examples(page):
    blocks = BLOCK.findall(page.read_text("utf-8"))
    return [(kind, code) for kind, code in blocks if kind not in ("text", "json", "toml") and not NOT_RUN.match(code)]


def file_for(name):
    """A folder gets one file."""
    if not name.endswith("/"):
        return Path(name)
    Path(name).mkdir(exist_ok=True)
    return Path(name, "monday.txt")


def each(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: str(page.relative_to(ROOT)))


@pytest.fixture
def run_page(cli, request, monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=":")
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")  # starting workers takes longer than these trainings

    def run_command(command):
        if command.startswith("srldb ") and not re.search(r"[|<>;&$*`]", QUOTED.sub("", command)):
            cli(*shlex.split(command.replace("\\\n", ""), comments=True)[1:])  # spares a second of start-up
        else:
            subprocess.run(["bash", "-e", "-o", "pipefail", "-c", command], check=True)

    def run(page, blocks):
        for name, (source, part, format) in STAND_INS.items():
            if any(name in code for _, code in examples(page)) and not Path(name).exists():
                path = source if source.is_absolute() else request.getfixturevalue("data") / source
                srldb.write(list(srldb.read(path))[part], file_for(name), format)
        if any("import frames" in code for _, code in examples(page)):
            Path("frames").mkdir(exist_ok=True)
            Path("frames/give.xml").write_text(FRAMES)
        if any("news/" in code for _, code in examples(page)):
            file_for("news/").write_text(NEWS)
        names = {}
        for kind, code in blocks:
            if SPACY in code:
                request.getfixturevalue("pipeline")
            if kind == "python":
                exec(compile(code, page.name, "exec"), names)
            elif kind == "sql":
                assert srldb.open().sql(code), f"This query finds no row:\n{code}"
            else:
                assert kind == "console" and COMMAND.search(code), f"This block cannot be run:\n{code}"
                for command in COMMAND.findall(code):
                    run_command(command)

    return run


@pytest.fixture(scope="module")
def after_readme(tmp_path_factory):
    return tmp_path_factory.mktemp("manual") / "after-readme"


@each([page for page in PAGES if examples(page)])
def test_examples_run(page, run_page, after_readme):
    if page == README or not after_readme.exists():
        run_page(README, [each for each in examples(README) if SPACY not in each[1]])
        shutil.copytree(".", after_readme, dirs_exist_ok=True)
    shutil.copytree(after_readme, ".", dirs_exist_ok=True)
    run_page(page, [each for each in examples(page) if page != README or SPACY in each[1]])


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


def test_every_page_is_linked_from_the_readme():
    assert set(PAGES) - {target for target, _ in links(README)} == {README}


@each([page for page in PAGES if "<!-- generated" in page.read_text("utf-8")])
def test_reference_matches_the_source(page):
    text = page.read_text("utf-8")
    assert runpy.run_path(str(ROOT / "docs/generate.py"))["refreshed"](text) == text, "Run: python docs/generate.py"
