"""Two sentences in each bracket layout, with their trees and their head labels."""

from strategies import tabbed

from srldb import Argument, Predicate


def spaced(*rows):
    return "".join("   ".join(row.split()) + "\n" for row in rows) + "\n"


# The first has a discontinuous argument, and a verb with its particle. The second has no predicate.
PROPBANK = spaced(
    "google/ewt/email/00/x.xml 0 0 The   DT  (TOP(S(NP* -    -          (ARG1*   (ARG0*",
    "google/ewt/email/00/x.xml 0 1 cat   NN  *)         -    -          *)       *)",
    "google/ewt/email/00/x.xml 0 2 Ann   NNP (PRN(NP*)  -    -          (ARG0*)  *",
    "google/ewt/email/00/x.xml 0 3 said  VBD (VP*))     say  say.01     (V*)     *",
    "google/ewt/email/00/x.xml 0 4 gave  VBD (VP*       give give_up.07 (C-ARG1* (V*",
    "google/ewt/email/00/x.xml 0 5 up    RP  (PRT*)     -    -          *        *)",
    "google/ewt/email/00/x.xml 0 6 today NN  (NP*))))   -    -          *)       (ARGM-TMP*)",
) + spaced(
    "google/ewt/email/00/x.xml 1 0 # SYM (TOP(NP* - -",
    "google/ewt/email/00/x.xml 1 1 2 CD  *))      - -",
)
ONTONOTES = (
    "#begin document (nw/x); part 000\n"
    + spaced(
        "nw/x 0 0 The   DT  (TOP(S(NP* -       -  - Bo *        (ARG1*   (ARG0*      (1",
        "nw/x 0 1 cat   NN  *)         cat     -  1 Bo *        *)       *)          1)",
        "nw/x 0 2 Ann   NNP (PRN(NP*)  -       -  - Bo (PERSON) (ARG0*)  *           (2)",
        "nw/x 0 3 said  VBD (VP*))     say     01 1 Bo *        (V*)     *           -",
        "nw/x 0 4 gave  VBD (VP*       give_up 07 - Bo *        (C-ARG1* (V*         -",
        "nw/x 0 5 up    RP  (PRT*)     -       -  - Bo *        *        *)          -",
        "nw/x 0 6 today NN  (NP*))))   -       -  - Bo (DATE)   *)       (ARGM-TMP*) -",
    )
    + spaced("nw/x 0 0 # SYM (TOP(NP* - - - Bo * -", "nw/x 0 1 2 CD *)) - - - Bo (CARDINAL) -")
    + "#end document\n"
)
CONLL05 = spaced(
    "The   DT  (S(NP*    *     -  -       (ARG1*   (ARG0*",
    "cat   NN  *)        *     -  -       *)       *)",
    "Ann   NNP (PRN(NP*) (PER*) - -       (ARG0*)  *",
    "said  VBD (VP*))    *     01 say     (V*)     *",
    "gave  VBD (VP*      *     07 give_up (C-ARG1* (V*",
    "up    RP  (PRT*)    *     -  -       *        *)",
    "today NN  (NP*)))   *     -  -       *)       (ARGM-TMP*)",
) + spaced("# SYM (NP* * - -", "2 CD *) * - -")
PROPS = "".join("   ".join(line.split()[5:]) + "\n" for line in CONLL05.splitlines())
BRACKETS = {"conll2012": PROPBANK, "conll2012-ontonotes": ONTONOTES, "conll05": CONLL05, "conll05-props": PROPS}
MASKED = "".join(
    "   ".join([*cells[:3], "[WORD]", *cells[4:]] if cells else []) + "\n"
    for cells in map(str.split, PROPBANK.splitlines())
)

HEADS = (
    "# sent_id = email-x-0001\n"
    + tabbed(
        "1 The the DET DT _ 2 det _ _ _ _ _",
        "2 cat cat NOUN NN _ 5 nsubj _ _ _ ARG1 ARG0",
        "3 Ann Ann PROPN NNP _ 4 nsubj _ _ _ ARG0 _",
        "4 said say VERB VBD _ 5 parataxis _ _ say.01 V _",
        "5 gave give VERB VBD _ 0 root _ _ give_up.07 C-ARG1 V",
        "6 up up ADP RP _ 5 compound:prt _ _ _ _ _",
        "7 today today NOUN NN _ 5 obl:tmod _ _ _ _ ARGM-TMP",
    )
    + "# sent_id = email-x-0002\n"
    + tabbed("1 # # SYM SYM _ 0 root _ _ _", "2 2 2 NUM CD _ 1 nummod _ _ _")
)
TREES = "".join("\t".join(line.split("\t")[:10]) + "\n" for line in HEADS.splitlines())

PREDICATES = [
    Predicate(
        4,
        "say.01",
        [Argument(2, "ARG1", span=(1, 2)), Argument(3, "ARG0", span=(3, 3)), Argument(5, "C-ARG1", span=(5, 7))],
    ),
    Predicate(5, "give_up.07", [Argument(2, "ARG0", span=(1, 2)), Argument(7, "ARGM-TMP", span=(7, 7))]),
]


def phrases(sentence):
    """Each predicate's token and extent, with the label and the span of each of its arguments."""
    return [
        (each.token, sentence.extent(each), [(argument.label, argument.span) for argument in each.arguments])
        for each in sentence.predicates
    ]


PHRASES = [
    (4, (4, 4), [("ARG1", (1, 2)), ("ARG0", (3, 3)), ("C-ARG1", (5, 7))]),
    (5, (5, 6), [("ARG0", (1, 2)), ("ARGM-TMP", (7, 7))]),
]
