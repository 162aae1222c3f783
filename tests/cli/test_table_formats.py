import re

import pytest
from markdown_it import MarkdownIt
from small_corpora import SLEEPS, conll09

from srldb.display import latex

COMMANDS = ["runs", "compare 1 2 --resamples 20", "errors 1 --by label", "errors 1 --by path --limit 1", "corpus show"]
AWKWARD = r"[a]*b* | c\|d `e` <i>f</i> 5% $6 #7 g_h & {i} ~^ \input{x}"


def markdown_rows(document):
    """The cells of each table row, as a Markdown parser reads them. All of their content must be plain text."""
    rows, in_row = [], False
    for token in MarkdownIt().enable(["table", "strikethrough"]).parse(document):
        if token.type in ("tr_open", "tr_close"):
            in_row = token.type == "tr_open"
            rows += [[]] * in_row
        elif token.type == "inline":
            assert {child.type for child in token.children} <= {"text"}
            if in_row:
                rows[-1].append("".join(child.content for child in token.children))
    return rows


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.slow
def test_every_format_has_the_rows_of_the_terminal(saved, cli, command):
    terminal = [line.split() for line in cli(*command.split()).out.splitlines()]
    rows = markdown_rows(cli(*command.split(), "--format", "markdown").out)
    assert len(rows) >= 2
    assert all(" ".join(row).split() in terminal for row in rows if row != ["property", "value"])

    lines = cli(*command.split(), "--format", "latex").out.splitlines()
    body = [line.removesuffix(r" \\") for line in lines if line.endswith(r" \\")]
    assert [line.replace("$-$", "-").split(" & ") for line in body] == [[*map(latex.text, row)] for row in rows]
    rest = r"|%.*|.* \\\\|\\(top|mid|bottom)rule|\\begin\{tabular\}\{[lr]+\}|\\end\{tabular\}"
    assert all(re.fullmatch(rest, line) for line in lines)


def test_numbers_are_aligned_to_the_right(saved, cli):
    assert "| --- |" + " ---: |" * 6 + "\n" in cli("compare", 2, 1, "--format", "markdown").out
    out = cli("compare", 2, 1, "--format", "latex").out
    assert "\\begin{tabular}{lrrrrrr}\n\\toprule\nmeasure & A & B & B - A & 95\\% low" in out
    assert re.search(r"\nArgF1 & 100\.00 & [\d.]+ & \$-\$\d", out)


def test_a_name_stays_text(store, cli):
    for name in (AWKWARD, "two\nlines"):
        store.save_score(conll09("gold.txt", SLEEPS), "gold.txt", name=name)
    assert [row[1] for row in markdown_rows(cli("runs", "--format", "markdown").out)] == ["model", AWKWARD, "two lines"]
    assert markdown_rows(cli("compare", 1, 2, "--format", "markdown").out)
    assert (
        r"1 & {[}a{]}{*}b{*} \textbar{} c\textbackslash{}\textbar{}d \textasciigrave{}e\textasciigrave{} "
        r"\textless{}i\textgreater{}f\textless{}/i\textgreater{} 5\% \$6 \#7 g\_h \& \{i\} "
        r"\textasciitilde{}\textasciicircum{} \textbackslash{}input\{x\} & gold &"
    ) in cli("runs", "--format", "latex").out
    assert "\n% B: run 2, two lines on gold, " in cli("compare", 1, 2, "--format", "latex").out


def test_latex_forms_no_ligature_of_punctuation():
    assert latex.text("a--b---c,,d-e") == "a-{}-b-{}-{}-c,{},d-e"


def test_an_empty_result_is_a_comment_in_latex(saved, cli):
    assert cli("runs", "--where", "false", "--format", "latex").out == "% There is no such run.\n"


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("runs --format latex --json", "either --json or --format latex"),
        ("corpus show --format markdown --json", "either --json or --format markdown"),
        ("errors 1 --format markdown", "Add --by"),
    ],
)
def test_a_format_that_cannot_apply_is_refused(cli, command, message):
    assert message in cli(*command.split(), status=2).err
