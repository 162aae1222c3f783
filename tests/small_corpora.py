"""Small corpora made for the tests of features and training."""

from itertools import product
from pathlib import Path


def conll09(path, *sentences):
    """Write sentences whose rows are FORM LEMMA POS FEATS HEAD DEPREL PRED APRED..., the same in both layers.

    A PRED of Y marks a predicate that has no sense.
    """
    lines = []
    for sentence in sentences:
        for token, row in enumerate(sentence.strip().splitlines(), 1):
            form, *cells = row.split()
            syntax, sense = [cell for cell in cells[:5] for _ in range(2)], cells[5]
            marks = ["_" if sense == "_" else "Y", "_" if sense == "Y" else sense]
            lines.append("\t".join([str(token), form, *syntax, *marks, *cells[6:]]))
        lines.append("")
    Path(path).write_text("\n".join(lines) + "\n", "utf-8")
    return path


def with_cells(source, target, change):
    """Copy a corpus file, passing the cells of each token through a function."""
    lines = Path(source).read_text("utf-8").split("\n")
    changed = ("\t".join(change(line.split("\t"))) if line[:1].isdigit() else line for line in lines)
    Path(target).write_text("\n".join(changed), "utf-8")
    return target


def propositions(sentences):
    """What was said of each sentence, without probabilities."""
    return [
        [(each.token, each.sense, sorted(argument[:2] for argument in each.arguments)) for each in sentence.predicates]
        for sentence in sentences
    ]


def stored_propositions(store, run, sentences):
    """A run's predictions in the form of `propositions`."""
    found = [[] for _ in range(sentences)]
    for row in store.sql(
        """SELECT sentence, predicate, sense, list((argument, label)) FILTER (label IS NOT NULL) AS arguments
        FROM predictions WHERE run = ? GROUP BY ALL ORDER BY sentence, predicate""",
        [run],
    ):
        found[row.sentence - 1].append((row.predicate, row.sense, sorted(row.arguments or [])))
    return found


SLEEPS = """
    Ann    Ann   NNP _ 2 SBJ  _        A0
    sleeps sleep VBZ _ 0 ROOT sleep.01 _
"""
NO_PREDICATE = """
    Good    good    JJ _ 2 NMOD _
    morning morning NN _ 0 ROOT _
"""


def czech_like(names):
    """Senses that do not hold the lemma, a lemma with two of them, and a composite label."""
    sentences = []
    for name, thing in product(names, ["dům", "kolo", "psa"]):
        subject = f"{name} {name} N Cas=1 2 Sb _"
        sentences += [
            f"{subject} ACT \n má mít V Ten=P 0 Pred v-w123f1 _ \n {thing} {thing} N Cas=4 2 Obj _ PAT",
            f"{subject} ACT \n má mít V Ten=P 0 Pred v-w123f2 _ \n se se P Cas=4 2 AuxT _ _ \n"
            "dobře dobře D _ 2 Adv _ MANN",
            f"{subject} ACT|PAT \n myje mýt V Ten=P 0 Pred v-w77f1 _ \n se se P Cas=4 2 AuxT _ _",
        ]
    return sentences


FRAMES = """<frameset><predicate lemma="give"><roleset id="give.01">
<roles><role n="0" descr="giver"/></roles></roleset></predicate></frameset>"""


# Each sentence as the corpus has it, and as a system that makes one error of every kind labelled it.
GOLD_AND_SYSTEM = [
    (
        """Ann Ann N _ 2 SBJ _ A0 \n gave give V _ 0 ROOT give.01 _ \n Bo Bo N _ 2 IOBJ _ A2
        the the D _ 5 DET _ _ \n key key N _ 2 OBJ _ A1""",
        """Ann Ann N _ 2 SBJ _ A0 \n gave give V _ 0 ROOT give.01 _ \n Bo Bo N _ 2 IOBJ _ A1
        the the D _ 5 DET _ A1 \n key key N _ 2 OBJ _ _""",
    ),
    (
        "Bo Bo N _ 2 SBJ _ A0 \n ran run V _ 0 ROOT run.02 _ \n home home N _ 2 DIR _ _",
        "Bo Bo N _ 2 SBJ _ _ \n ran run V _ 0 ROOT run.01 _ \n home home N _ 1 NMOD _ A1",
    ),
    (
        "Ann Ann N _ 2 SBJ _ A0 \n sleeps sleep V _ 0 ROOT sleep.01 _",
        "Ann Ann N _ 2 SBJ _ A0 \n sleeps sleep V _ 0 ROOT sleep.01 _",
    ),
]
