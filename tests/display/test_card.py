"""The model card. tests/api/test_setup.py covers the cards of encoders, and their credits."""

import re
import shlex
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from srldb.display.card import model_card
from srldb.models.model import Model
from srldb.models.provenance import Provenance, Source

RELEASE = Path(__file__).parents[1] / "fixtures/0.1-full"


def test_a_card_has_the_corpus_and_each_score_once(cli, trained):
    run = trained.evaluate("m", "sample-dev")
    trained.evaluate("m", "sample-dev", oracle=True)
    card = cli("model", "show", "m", "--markdown").out
    (row,) = (line for line in card.splitlines() if line.startswith("| `sample-dev`"))
    assert "gold syntax, predicates given, reranker" in row and f"{run.scores.arg_f1:.2f}" in row
    assert "`sample-train`" in card and "sources and licences of this data are not recorded" in card
    trained.export_model("m", "copy.srlmodel")
    assert row in trained.model_card("copy.srlmodel")
    cli("model", "show", "m", "--markdown", "--json", status=2)


@pytest.mark.parametrize(
    ("name", "words"),
    [("softmax", "gold syntax"), ("crf", "by rules"), ("tosik", "protocol `tosik`"), ("spacy", "extra `spacy`")],
)
def test_a_released_model_file_gets_a_card_without_a_store(cli, name, words):
    card = cli("model", "show", RELEASE / f"{name}.srlmodel", "--markdown").out
    assert words in card and "Scores are not recorded" in card and not list(Path().iterdir())


def test_the_examples_of_a_card_run(cli, store):
    shutil.copy(RELEASE / "crf.srlmodel", ".")
    shutil.copy(RELEASE / "plain.conllu", "parsed.conllu")
    card = store.model_card("crf.srlmodel")
    assert cli(*shlex.split(re.search(r"\$ srldb (.*)", card)[1])).out
    exec(re.search("```python(.*?)```", card, re.DOTALL)[1], names := {})
    assert names["sentences"]


@pytest.mark.parametrize(
    "name", ["<b>x</b> &amp; *y* _z_ ~~s~~", "a|b \\| c", "`x` ``` [a](b) ![c](d)", "x\n\n# y\n```", "- x", "1. x"]
)
def test_names_and_credits_stay_text(name):
    released = Model.from_blob((RELEASE / "crf.srlmodel").read_bytes(), "m", "m")
    run = dict.fromkeys(["pred_f1", "arg_f1", "sem_f1", "span_f1", "oracle", "training_overlap", "on_training_data"])
    run |= dict.fromkeys(["protocol", "folds", "reranker", "gold_senses", "predicates", "layer"])

    def tokens(words):
        provenance = Provenance([Source(words, words, words, f"https://a.example/{words} ")], [words], [words], words)
        model = replace(released, name=words, description=replace(released.description, provenance=provenance))
        card = model_card(model, [None], [run | {"corpus": words, "labelled_by": words}])
        blocks = MarkdownIt().enable(["table", "strikethrough"]).parse(card)
        return [each for block in blocks for each in block.children or [block]]

    marked, plain = tokens(name), tokens("NAME")
    assert [each.type for each in marked] == [each.type for each in plain]
    for one, other in zip(marked, plain, strict=True):
        if "NAME" in other.content and one.type != "fence" and "srlmodel" not in other.content:
            assert one.content == other.content.replace("NAME", " ".join(name.split()))
