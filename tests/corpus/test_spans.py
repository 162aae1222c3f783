import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from strategies import ENTRY_TEXTS, heads, read_text

from srldb.corpus.sentence import Argument, Layer, Node, Predicate, Sentence
from srldb.corpus.spans import Tree, with_phrases
from srldb.formats.records import as_record


def sentence(forms, head, deprel, upos, predicates=(), **rest):
    nothing = [None] * len(forms)
    layer = Layer(nothing, upos, nothing, nothing, head, deprel)
    return Sentence(forms, layer, Layer.empty(len(forms)), predicates, nothing, nothing, **rest)


def labelled(tree, predicate, arguments, **rest):
    """The tree's words are FORM/RELATION/HEAD or FORM/RELATION/HEAD/UPOS, where a head is named by its form."""
    forms, deprel, head, upos = zip(*([*word.split("/"), None][:4] for word in tree.split()), strict=True)
    number = {"": 0} | {form: token for token, form in enumerate(forms, 1)}
    own = [Argument(number[form], f"A{at}") for at, form in enumerate(arguments.split())]
    predicates = [Predicate(number[predicate], "x.01", own)]
    return with_phrases(sentence(forms, [number[form] for form in head], deprel, upos, predicates, **rest))


UD_RELATIVE = """The/det/boat old/amod/boat boat/nsubj/sank that/obj/built Ann/nsubj/built built/acl:relcl/boat
    sank/root/ ./punct/sank"""
UD_COPULA = """Ann/nsubj/shed is/cop/shed in/case/shed the/det/shed shed/root/ and/cc/sings Bo/nsubj/sings
    sings/conj/shed/VERB ./punct/shed"""
UD_COORDINATION = """Ann/nsubj/washed and/cc/Bo Bo/conj/Ann washed/root//VERB cups/obj/washed ,/punct/dried
    but/cc/dried dried/conj/washed/VERB only/advmod/plates plates/obj/dried"""
UD_NOMINAL = """Acme/nmod:poss/sale 's/case/Acme quick/amod/sale sale/nsubj/failed of/case/mill the/det/mill
    mill/nmod/sale failed/root/"""
UD_LIGHT = """Ann/nsubj/took took/root/ a/det/look long/amod/look look/obj/took at/case/map the/det/map map/nmod/look
    today/obl/took"""
SPACY_COPULA = "Ann/nsubj/is is/ROOT//AUX in/prep/is/ADP the/det/shed shed/pobj/in ./punct/is"
CASES = {
    "ud relative": (UD_RELATIVE, "built", "boat that Ann", ["The old boat", "that", "Ann"]),
    "ud relative within an argument": (UD_RELATIVE, "sank", "boat", ["The old boat that Ann built"]),
    "ud relative under a preposition": (
        "Sit/root/ in/case/boat the/det/boat boat/obl/Sit Ann/nsubj/built built/acl:relcl/boat",
        *("built", "boat", ["the boat"]),
    ),
    "ud relative under a copula": (
        "It/nsubj/boat is/cop/boat the/det/boat boat/root/ Ann/nsubj/built built/acl:relcl/boat",
        *("built", "boat", ["the boat"]),
    ),
    "ud participle": ("the/det/dog big/amod/dog barking/amod/dog dog/root/", "barking", "dog", ["dog"]),
    "ud copula": (UD_COPULA, "is", "Ann shed", ["Ann", "in the shed"]),
    "ud copula with joined complements": (
        "It/nsubj/cold is/cop/cold very/advmod/cold cold/root/ and/cc/wet wet/conj/cold/ADJ",
        *("is", "It cold", ["It", "very cold and wet"]),
    ),
    "ud joined subjects": (UD_COORDINATION, "washed", "Ann cups", ["Ann and Bo", "cups"]),
    "ud joined verbs": (UD_COORDINATION, "dried", "Ann plates", ["Ann and Bo", "only plates"]),
    "ud nominal": (UD_NOMINAL, "sale", "Acme quick mill", ["Acme 's", "quick", "of the mill"]),
    "ud light verb": (UD_LIGHT, "look", "Ann took long map", ["Ann", "took", "long", "at the map"]),
    "ud light verb as the predicate": (UD_LIGHT, "took", "look", ["a long look at the map"]),
    "ud name": ("Ann/nsubj/left Lee/flat/Ann left/root/", "left", "Lee", ["Ann Lee"]),
    "brackets": ("Acme/nsubj/won (/punct/UK UK/appos/Acme )/punct/UK won/root/", "won", "Acme", ["Acme ( UK )"]),
    "commas": ("Ann/nsubj/won ,/punct/Ann 9/appos/Ann ;/punct/Ann won/root/", "won", "Ann", ["Ann , 9"]),
    "a gap": ("A/det/man man/nsubj/came came/root/ from/case/Rome Rome/nmod/man", "came", "man", ["A man"]),
    "spacy relative": (
        "The/det/shed shed/nsubj/fell in/prep/lives/ADP which/pobj/in Bo/nsubj/lives lives/relcl/shed fell/ROOT/",
        *("lives", "shed which Bo", ["The shed", "in which", "Bo"]),
    ),
    "spacy relative under a preposition": (
        "Sit/ROOT/ in/prep/Sit/ADP the/det/boat boat/pobj/in Ann/nsubj/built built/relcl/boat",
        *("built", "boat", ["the boat"]),
    ),
    "spacy copula": (SPACY_COPULA, "is", "Ann shed", ["Ann", "in the shed"]),
    "spacy clause with a copula": (
        "Bo/nsubj/says says/ROOT/ that/mark/is it/nsubj/is is/ccomp/says/AUX very/advmod/cold cold/acomp/is",
        *("says", "Bo cold", ["Bo", "that it is very cold"]),
    ),
    "spacy coordination": (
        """Ann/nsubj/washed and/cc/Ann Bo/conj/Ann washed/ROOT//VERB cups/dobj/washed but/cc/washed
        dried/conj/washed/VERB plates/dobj/dried""",
        *("dried", "Ann plates", ["Ann and Bo", "plates"]),
    ),
    "spacy agent": (
        "It/nsubjpass/made was/auxpass/made made/ROOT/ by/agent/made/ADP two/nummod/men men/pobj/by",
        *("made", "It men", ["It", "by two men"]),
    ),
    "spacy nominal": (
        "Acme/poss/sale 's/case/Acme sale/nsubj/failed of/prep/sale/ADP the/det/mill mill/pobj/of failed/ROOT/",
        *("sale", "Acme mill", ["Acme 's", "of the mill"]),
    ),
    "spacy light verb": (
        "Ann/nsubj/took took/ROOT/ a/det/look look/dobj/took at/prep/look/ADP it/pobj/at today/npadvmod/took",
        *("look", "Ann took it", ["Ann", "took", "at it"]),
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_an_argument_gets_its_phrase(case):
    *given, phrases = CASES[case]
    assert [each.text for each in labelled(*given).predicates[0].arguments] == phrases


RELATIONS = "punct cc cop conj case nsubj obj flat pobj prep attr amod"


@settings(max_examples=400)
@given(st.data(), st.integers(1, 9))
def test_spans_hold_their_heads_and_overlap_neither_each_other_nor_the_predicate(data, length):
    def column(values):
        return data.draw(st.lists(st.sampled_from(values.split()), min_size=length, max_size=length))

    tokens = st.integers(1, length)
    predicate = Predicate(data.draw(tokens), None, [Argument(head, "A") for head in data.draw(st.sets(tokens))])
    own = sentence(column('w ( ) "'), data.draw(heads(length)), column(RELATIONS), column("VERB ADP AUX NOUN"))
    spans = Tree.of(own, "gold").spans(predicate)
    assert spans.keys() == {predicate.token, *(each.head for each in predicate.arguments)}
    assert all(1 <= first <= head <= last <= length for head, (first, last) in spans.items())
    covered = [token for first, last in spans.values() for token in range(first, last + 1)]
    assert len(covered) == len(set(covered))


def test_bio_tags_cover_the_phrases():
    (predicate,) = as_record(labelled(UD_RELATIVE, "built", "boat that Ann"))["predicates"]
    assert predicate["tags"] == ["B-A0", "I-A0", "I-A0", "B-A1", "B-A2", "B-V", "O", "O"]


def test_bio_tags_join_the_labels_of_one_head_and_begin_again_after_the_predicate():
    own = labelled(UD_RELATIVE, "built", "")
    arguments = [Argument(3, label, span=(2, 7)) for label in ("ACT", "PAT")]
    tags = own.tags(Predicate(6, None, arguments))
    assert tags == ["O", "B-ACT|PAT", *["I-ACT|PAT"] * 3, "B-V", "B-ACT|PAT", "O"]


def test_annotated_spans_are_kept():
    (own,) = read_text(ENTRY_TEXTS["up2-merged"])
    assert with_phrases(own).predicates[1].arguments[0].text == "Cats try"


@pytest.mark.parametrize(
    ("text", "phrase"), [("Parle  du chat", ("du chat", 7, 14)), ("Other words", ("du chat", 6, 13))]
)
def test_offsets_are_into_the_sentence_as_written_or_else_into_its_words(text, phrase):
    written = {"comments": [f"# text = {text}"], "nodes": [Node(1, ["2-3", "du", *"________"])]}
    own = labelled("Parle/root/ de/case/chat le/det/chat chat/obl/Parle", "Parle", "chat", **written)
    assert own.predicates[0].arguments[0][4:7] == phrase
