"""Small corpora for tests: one sentence in each layout, and generators of arbitrary ones."""

import io
from pathlib import Path

from hypothesis import strategies as st

import srldb
from srldb.corpus.sentence import Argument, Layer, Node, Predicate, Sentence


def tabbed(*rows):
    return "".join(row.replace(" ", "\t") + "\n" for row in rows) + "\n"


# "Cats try sleeping" in each layout. All but plain CoNLL-U hold PREDICATES.
TEXTS = {
    "conll09": tabbed(
        "1 Cats cat cats NNS NN _ _ 2 3 nsubj dep _ _ A0 A0",
        "2 try try try VBP VBP _ _ 0 0 root root Y try.01 _ _",
        "3 sleeping sleep sleep VBG VBG _ _ 2 2 xcomp xcomp Y sleep.01 A1 _",
    ),
    "up1-english": tabbed(
        "1 Cats cat NOUN NNS _ 2 nsubj _ _ _ A0 A0",
        "2 try try VERB VBP _ 0 root _ _ try.01 V _",
        "3 sleeping sleep VERB VBG _ 2 xcomp _ _ sleep.01 A1 V",
    ),
    "up1-other": tabbed(
        "1 Cats cat NOUN NNS _ 2 nsubj _ _ A0 A0",
        "2 try try VERB VBP _ 0 root Y try.01 _ _",
        "3 sleeping sleep VERB VBG _ 2 xcomp Y sleep.01 A1 _",
    ),
    "conllu": tabbed(
        "1 Cats cat NOUN NNS _ 2 nsubj _ _",
        "2 try try VERB VBP _ 0 root _ _",
        "3 sleeping sleep VERB VBG _ 2 xcomp _ _",
    ),
}
PREDICATES = [
    Predicate(2, "try.01", [Argument(1, "A0"), Argument(3, "A1")]),
    Predicate(3, "sleep.01", [Argument(1, "A0")]),
]

# The same sentence in the layouts that have no label columns. UD is the syntax of the stand-off one.
UP2_COLUMNS = "ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC UP:PRED UP:ARGHEADS UP:ARGSPANS"
UD = "# sent_id = s1\n# text = Cats try sleeping\n" + TEXTS["conllu"]
ENTRY_TEXTS = {
    "up2-merged": f"# global.columns = {UP2_COLUMNS}\n"
    + tabbed(
        "1 Cats cat NOUN NNS _ 2 nsubj _ _ _ _ _",
        "2 try try VERB VBP _ 0 root _ _ try.01 A0:1|A1:3 A0:1-1|A1:3-3",
        "3 sleeping sleep VERB VBG _ 2 xcomp _ _ sleep.01 A0:1 A0:1-2",
    ),
    "up2-stand-off": "# global.columns = ID UP:PRED UP:ARGHEADS UP:ARGSPANS\n# sent_id = s1\n# text = Cats...\n"
    + tabbed("1 _ _ _", "2 try.01 A0:1|A1:3 A0:1-1|A1:3-3", "3 sleep.01 A0:1 A0:1-2"),
    "fipb": tabbed(
        "1 Cats cat NOUN NNS _ 2 nsubj 2:PBArg_0|3:PBArg_0|3:nsubj _",
        "2 try try VERB VBP _ 0 root _ PBSENSE=try.1",
        "3 sleeping sleep VERB VBG _ 2 xcomp 2:PBArg_1 PBSENSE=sleep.1|SpaceAfter=No",
    ),
}
LABELLED = ["conll09", "up1-english", "up1-other"]
HEAD = {"conll09": 8, "up1-english": 6, "up1-other": 6, "conllu": 6}
SENSE = {"conll09": 13, "up1-english": 10, "up1-other": 9}


def saved(content, name="corpus.txt"):
    path = Path(name)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def read_text(content, *arguments, **options):
    return list(srldb.read(saved(content), *arguments, **options))


def written(sentences, format=None):
    stream = io.StringIO()
    srldb.write(sentences, stream, format)
    return stream.getvalue()


def with_rows(text, change):
    """The text with `change` applied to the cells of each row."""
    return "\n".join("\t".join(change(line.split("\t"))) if line else line for line in text.split("\n"))


def with_cell(text, token, column, value):
    return with_rows(text, lambda row: [*row[:column], value, *row[column + 1 :]] if row[0] == str(token) else row)


def numbered(first, last):
    """A corpus of distinct sentences, whose first forms are Cats<first> to Cats<last>."""
    return "".join(TEXTS["up1-english"].replace("Cats", f"Cats{number}") for number in range(first, last + 1))


ODD_WORDS = ["#", "-", '"', "'", "\\", "|", "NULL", "NaN", "New York", "a\u2028b", "a\x85b", "\x0c", "Y", "1", "猫"]
_letters = st.characters(exclude_categories=["Cs"], exclude_characters="\t\n\r\x00_")
words = st.sampled_from(ODD_WORDS) | st.text(_letters, min_size=1, max_size=4)
_senses = st.sampled_from(["run.01", "walk.1", "run.02", "run.a1", "v-w12f1", "a.b.01", "c.b.01"])
_labels = st.sampled_from(["A0", "A1", "AM-TMP", "C-V"])


@st.composite
def heads(draw, length):
    """A forest: each token hangs on the root or on one that was placed before it."""
    order = draw(st.permutations(range(1, length + 1)))
    chosen = {token: draw(st.sampled_from([0, *order[:at]])) for at, token in enumerate(order)}
    return [chosen[token] for token in range(1, length + 1)]


@st.composite
def predicates(draw, length, at_least=0, layout=""):
    tokens = st.integers(1, length)
    labels = st.sampled_from(["PBArg_0", "PBArg_1", "PBArgM_tmp"]) if layout == "fipb" else _labels
    spans = st.none()
    if layout.startswith("up2") and draw(st.booleans()):
        spans = st.tuples(tokens, tokens).map(lambda ends: tuple(sorted(ends)))
    argument = st.tuples(tokens, labels, st.none(), spans).map(lambda fields: Argument(*fields))
    arguments = st.lists(argument, max_size=4, unique_by=lambda each: each[:2]).map(sorted)
    marked = sorted(draw(st.sets(tokens, min_size=at_least)))
    return [Predicate(token, draw(_senses), draw(arguments)) for token in marked]


@st.composite
def sentences(draw, layout, at_least=0):
    length = draw(st.integers(1, 4))
    nothing = [None] * length

    def column(cells):
        return draw(st.lists(cells, min_size=length, max_size=length))

    def optional(*values):
        return column(st.sampled_from([None, *values]))

    def layer():
        upos = nothing if layout == "conll09" else optional("NOUN", "VERB")
        lemmas, feats = column(st.none() | words), optional("Case=Nom|Number=Sing")
        return Layer(lemmas, upos, optional("NN", "$,"), feats, draw(heads(length)), optional("nsubj", "obl:tmod"))

    has_ten_columns = layout not in ("conll09", "up1-other")
    nodes = [Node(0, ["1-2", "du", *"________"]), Node(length, [f"{length}.1", "gap", *"________"])]
    return Sentence(
        column(words | st.just("_")),
        layer(),
        layer() if layout == "conll09" else Layer.empty(length),
        () if layout == "conllu" else draw(predicates(length, at_least, layout)),
        optional("1:nsubj") if has_ten_columns else nothing,
        optional("SpaceAfter=No", "note") if has_ten_columns else nothing,
        () if layout == "conll09" else [node for node in nodes if draw(st.booleans())],
        draw(st.lists(st.sampled_from(["# sent_id = 1", "#", "# text = a\tb"]), max_size=2)),
        layout,
    )


@st.composite
def corpora(draw, layout):
    """Sentences of which one, at least, has a predicate that shows the layout."""
    return draw(st.permutations([draw(sentences(layout, at_least=1)), *draw(st.lists(sentences(layout), max_size=2))]))


PIECES = ["", "\t", "\t_", "\n", " ", "_", "-", "#", "0", "1", "2", "3", "9", ".", "Y", "|", '"', "²", "٣", "\u2028"]
PIECES += ["\n2-3\tab" + "\t_" * 8 + "\n", "\n1.1\tab" + "\t_" * 7 + "\tx\n", "\n# propbank = no-up\n", "PBSENSE=a.1"]
PIECES += ["V", "|V", "A1|A2", "\\", "\ufeff", "\n\n", "\xa0", "\x0c"]


@st.composite
def damaged(draw, layout):
    """The layout's clean text, with a few characters replaced or a cell added to every row."""
    text = TEXTS[layout]
    if draw(st.integers(0, 4)) == 0:
        text = "\n".join(f"{line}\t_" if line[:1].isdigit() else line for line in text.split("\n"))
    for _ in range(draw(st.integers(0, 2))):
        at = draw(st.integers(0, len(text)))
        text = text[:at] + draw(st.sampled_from(PIECES)) + text[at + draw(st.integers(0, 4)) :]
    return text
