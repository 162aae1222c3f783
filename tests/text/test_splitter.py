"""Splitting raw text without a parser. The texts here are made up."""

import time
from dataclasses import replace
from itertools import accumulate

import msgspec
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import srldb
from srldb._util.errors import SrldbError
from srldb.corpus.rules import MAX_TOKENS
from srldb.corpus.sentence import Layer, Node, Sentence
from srldb.corpus.surface import Surface
from srldb.sample import SAMPLE
from srldb.systems.encoder.training import splitting
from srldb.systems.encoder.training.splitting import learn_splitter
from srldb.text.documents import Paragraph, paragraphs
from srldb.text.splitter import Splitter

regex = pytest.importorskip("regex")

# Each text, with a space between its words and a | between its sentences.
EVERYDAY = {
    "Dr. Patel paid $40.50 for Mr. O'Neil's e-bike on Jan. 3.": (
        "Dr. Patel paid $ 40.50 for Mr. O'Neil 's e-bike on Jan. 3 ."
    ),
    "It snowed. We left.": "It snowed . | We left .",
    "it snowed. dr. lee can't come": "it snowed . | dr. lee ca n't come",
    "“I’m done,” she said. ‘It’s the boys’ toy.’": "“ I ’m done , ” she said . | ‘ It ’s the boys ’ toy . ’",
    '"Why?" Tom asked. "Go." He went.': '" Why ? " Tom asked . | " Go . " | He went .',
    "See https://example.com/a_(b)?x=1. Mail a.b+c@example.org!": (
        "See https://example.com/a_(b)?x=1 . | Mail a.b+c@example.org !"
    ),
    "Nice cafe\u0301👩\u200d🔬! 🇫🇷🇩🇪 We'll return :)": "Nice cafe\u0301 👩\u200d🔬 ! 🇫🇷 🇩🇪 | We 'll return :)",
    "We met\nAnn Lee in\r\nNew York": "We met Ann Lee in New York",
    "The U.S. Army left the U.S. The U.K.'s fleet stayed.": "The U.S. Army left the U.S. | The U.K. 's fleet stayed .",
    "Mary J. Collins won No. 5, etc., at 7:45.": "Mary J. Collins won No. 5 , etc. , at 7:45 .",
    "He took vitamin C. She said no. Bob sat.": "He took vitamin C . | She said no . | Bob sat .",
    "1. Open the door. 2. Use C++ or .NET": "1. Open the door . | 2. Use C++ or .NET",
    "Wait... Yahoo! bought node.js?": "Wait ... Yahoo ! bought node.js ?",
    "She lets me eat 寿司 and ก๋วยเตี๋ยว here.": "She lets me eat 寿司 and ก๋วยเตี๋ยว here .",
}
PIECES = [*" \n\t\xa0\x1c\u2028.?'’\"(-@:_#猫。\u0301\u200d\ufe0f\ufeffİ😀🇫", "\r\n", "\n\n", ". "]
PIECES += ["We", "Dr", "n't", "l'", "du", "Du", "3", "www.", "我们", "น้ำ", "क्ष"]


def sentence(text, **fields):
    """Make a sentence of the words in `text`, where ~ stands for SpaceAfter=No."""
    words = text.replace("~", "~ ").split()
    misc, length = ["SpaceAfter=No" if each.endswith("~") else None for each in words], len(words)
    forms = [each.rstrip("~") for each in words]
    return Sentence(forms, Layer.empty(length), Layer.empty(length), (), [None] * length, misc, **fields)


def split(splitter, text):
    return list(splitter.sentences(paragraphs([text], "d")))


def shown(splitter, text):
    return " | ".join(" ".join(each.forms) for each in split(splitter, text))


FRENCH = [sentence("Il vient l' été de le nord .", nodes=[Node(4, ["5-6", "du", *"_" * 8])])] * 2
CHINESE = [sentence("我们 喜欢 猫 。", comments=["# text = 我们 喜欢 猫 。"]), sentence("猫~喜欢~我们~。")] * 3


@pytest.fixture(scope="module")
def tiny():
    return learn_splitter(srldb.read(SAMPLE))


@pytest.fixture(scope="module")
def mixed():
    return learn_splitter([*FRENCH, *CHINESE, sentence("We do~n't")])


@pytest.mark.parametrize("text", EVERYDAY)
def test_everyday_text_after_a_tiny_corpus(tiny, text):
    assert shown(tiny, text) == EVERYDAY[text]


def test_sentences_record_their_place_and_spacing(tiny):
    first, second = tiny.sentences([Paragraph("d", 100, 7, " It  snowed.\nWe didn't go.")])
    assert (first.text, first.start, first.document, first.origin.line) == ("It  snowed.", 101, "d", 7)
    assert (second.start, second.origin.line) == (113, 8)
    assert second.misc == [None, "SpaceAfter=No", None, "SpaceAfter=No", None]
    assert second.gold == second.predicted == Layer.empty(5) and second.parser is None


def test_too_many_words_are_a_fault(tiny):
    assert [bool(split(tiny, "a " * length)[0].fault) for length in (MAX_TOKENS, MAX_TOKENS + 1)] == [False, True]


@settings(max_examples=300)
@given(text=st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_every_character_is_in_one_word_at_its_offset(mixed, text):
    text = text.replace("น้ำ", "น้ำ in a few words of English ")  # so that the text is never refused
    spans = set()
    for each in split(mixed, text):
        assert text[each.start : each.start + len(each.text)] == each.text
        surface = Surface.of(each)
        assert surface.text == each.text
        spans.update((each.start + start, each.start + end) for start, end in surface.bounds)
    covered = [at for start, end in sorted(spans) for at in range(start, end)]
    assert covered == [at for at, character in enumerate(text) if not character.isspace()]
    graphemes = {each.start() for each in regex.finditer(r"\X", text)}
    assert all(start in graphemes or text[start - 1].isspace() for start, _ in spans)


@pytest.mark.parametrize("unit", ["a-", "a+", "'s", "A. ", "🇫🇷", "www.(", "\u0301", "猫"])
def test_time_is_linear(mixed, unit):
    started = time.process_time()
    list(mixed.sentences([Paragraph("d", 0, 1, unit * (40_000 // len(unit)))]))
    assert time.process_time() - started < 2


def test_hyphens_follow_the_corpus():
    corpus = [sentence("a well~-~fed , long~-~haired , far~-~off , odd~-~eyed , old~-~time non-cat non-dog")]
    assert shown(learn_splitter(corpus), "a hard-won non-event") == "a hard - won non-event"


def test_a_corpus_without_spacing_shows_clitics_and_abbreviations():
    corpus = [sentence("Zob. Ann does n't go ."), sentence("Zob . Bo is 2 ."), sentence("Va -t-il ou va -t-il ?")]
    assert shown(learn_splitter(corpus), "Zob. Cy isn't. Dort-t-il?") == "Zob. Cy is n't . | Dort -t-il ?"


def test_a_multiword_token_is_a_range_with_its_words(mixed):
    [french] = split(mixed, "Du pain, l’eau du.")
    assert french.forms == ["De", "le", "pain", ",", "l’", "eau", "de", "le", "."]
    assert french.nodes == [Node(0, ["1-2", "Du", *"_" * 8]), Node(6, ["7-8", "du", *"_" * 7, "SpaceAfter=No"])]


def test_a_multiword_token_that_is_usually_one_word_stays_whole():
    assert shown(learn_splitter([*FRENCH, sentence("du du du")]), "du pain") == "du pain"


def test_a_script_without_spaces_must_be_learnt(tiny, mixed):
    assert shown(mixed, "猫喜欢猫。我们喜欢Ann。") == "猫 喜欢 猫 。 | 我们 喜欢 Ann 。"
    for splitter, text in [(tiny, "我们喜欢猫。"), (tiny, "ฉันชอบแมวมาก"), (mixed, "わたしは猫がすきです。")]:
        with pytest.raises(SrldbError, match=r"d, line 1: .*--tokenized"):
            split(splitter, text)


def test_an_empty_corpus_gives_the_default_rules():
    assert shown(learn_splitter([]), "Dr. Li can't go. Bo can.") == "Dr. Li can't go . | Bo can ."


def as_json(splitter):
    return msgspec.json.encode(splitter, enc_hook=np.ndarray.tolist)


def test_a_sampled_corpus_gives_the_same_splitter_twice(monkeypatch):
    monkeypatch.setattr(splitting, "MAX_SENTENCES", 8)
    first, second = (learn_splitter(iter(FRENCH * 5 + CHINESE * 5)) for _ in range(2))
    assert first.words.segmenter.scripts == ["Han"]
    assert as_json(first) == as_json(second)


def test_a_splitter_can_be_stored_and_is_checked(mixed):
    loaded = msgspec.json.decode(as_json(mixed), type=Splitter, dec_hook=lambda _, data: np.array(data, np.float32))
    assert split(loaded, "L'eau du 猫喜欢我们") == split(mixed, "L'eau du 猫喜欢我们")
    with pytest.raises(ValueError, match="two words"):
        replace(mixed, multiwords={"du": ["de", "\t"]})
    with pytest.raises(ValueError, match="weight"):
        replace(mixed.words.segmenter, weights=np.zeros(3))


def word_spans(sentences):
    words = [each.text[start:end] for each in map(Surface.of, sentences) for start, end in dict.fromkeys(each.bounds)]
    ends = list(accumulate(len("".join(word.split())) for word in words))
    return set(zip([0, *ends], ends, strict=False))


@pytest.mark.parametrize(("language", "space", "floor"), [("en_ewt", " ", 0.97), ("fr", " ", 0.99), ("zh", "", 0.72)])
def test_real_corpora(data, language, space, floor):
    corpus = list(srldb.read(data / f"up1/{language}-up-dev.conllu"))
    splitter, held_out = learn_splitter(corpus[:-100]), corpus[-100:]
    found = split(splitter, "\n\n".join(space.join(Surface.of(each).text.split()) for each in held_out))
    gold, predicted = word_spans(held_out), word_spans(found)
    assert 2 * len(gold & predicted) / (len(gold) + len(predicted)) > floor
    assert len(found) <= 105


def test_everyday_text_after_the_english_treebank(data):
    splitter = learn_splitter(srldb.read(data / "up1/en_ewt-up-train.conllu"))
    assert {text: shown(splitter, text) for text in EVERYDAY} == EVERYDAY
