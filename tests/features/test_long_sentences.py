"""Sentences at the limits. In a flat one, every pair has the same ancestor, whose frame lists all its children."""

from pathlib import Path

import numpy as np
import pytest

import srldb
from srldb.corpus.columns import Rows, Semantics, Syntax
from srldb.features import abbreviations
from srldb.features.extractor import Extractor
from srldb.features.sandbox import Sandbox
from srldb.features.templates import built_in_templates
from srldb.sample import SAMPLE

RELEASE = Path(__file__).parents[1] / "fixtures/0.1-full"
PATHS = [each for each in built_in_templates().values() if each.scope == "path"]


def flat(tokens, predicates, *, head="see", tag="NN", verb_tag="VBZ", relation="obj", copies=1):
    """A file in which the first words are predicates, and all hang from the first. The last is an argument of each."""
    lines = []
    for token in range(1, tokens + 1):
        verb, lemma = token <= predicates, head if token == 1 else "see"
        word = (lemma, lemma, "VERB", verb_tag.format(token)) if verb else ("dog", "dog", "NOUN", tag.format(token))
        tree = (0, "root") if token == 1 else (1, "ccomp" if verb else relation)
        labels = ("V" if token == each else "ARG1" if token == tokens else "_" for each in range(1, predicates + 1))
        lines.append("\t".join(map(str, [token, *word, "_", *tree, "_", "_", "see.01" if verb else "_", *labels])))
    Path("flat.conllu").write_text(("\n".join(lines) + "\n\n") * copies)
    return "flat.conllu"


def extracted(sentences, templates=PATHS):
    syntax = Syntax.of(sentences, "gold")
    return Extractor(templates).batch(syntax, Semantics.of([each.predicates for each in sentences], syntax).predicate)


def values(sentences):
    return {name: column.strings().to_pylist() for name, column in extracted(sentences).columns.items()}


def work_on(monkeypatch, pairs):
    for module in "features.extractor", "systems.linear.system", "systems.linear.stage":
        monkeypatch.setattr(f"srldb.{module}.PAIRS_AT_ONCE", pairs)


def test_a_released_model_labels_the_longest_flat_sentence():
    (sentence,) = srldb.load_model(RELEASE / "softmax.srlmodel").label(srldb.read(flat(2_000, 300)))
    assert [each.token for each in sentence.predicates] == list(range(1, 301))


def test_long_text_is_not_copied_for_each_pair(monkeypatch):
    sizes, query, head = [], Sandbox.query, "a" * 10_000

    def measured(sandbox, sql):
        table = query(sandbox, sql)
        sizes.append(table.nbytes)
        return table

    monkeypatch.setattr(Sandbox, "query", measured)
    instances = extracted(list(srldb.read(flat(400, 30, head=head, relation="pobj"))))
    assert sum(sizes) < 200 * instances.pair_count
    pair = Rows(np.array([1]), np.array([399]))
    assert instances.column("AncestorFrame", pair).strings().to_pylist() == [" ".join(["ccomp"] * 29)]
    assert instances.column("AncestorBase", pair).strings().to_pylist() == [head]
    assert instances.column("Function", pair).strings().to_pylist() == [head]


def test_every_path_template_gives_the_same_values_over_abbreviations(monkeypatch):
    sentences = [*srldb.read(SAMPLE), *srldb.read(flat(40, 3, head="a" * 100, tag="{}" + "N" * 100))]
    monkeypatch.setattr(abbreviations, "_LONG", 10**9)
    plain = values(sentences)
    monkeypatch.setattr(abbreviations, "_LONG", 0)
    assert values(sentences) == plain


def test_text_that_looks_like_an_abbreviation_is_kept():
    syntax = Syntax.of(list(srldb.read(flat(3, 1))), "gold")
    lemmas = ["\t1\t", "a" * 100, "\t"]
    syntax = Syntax(syntax.words.set_column(1, "lemma", [lemmas]), syntax.lengths)
    instances = Extractor(PATHS).batch(syntax, np.arange(3))
    assert instances.column("AncestorBase", Rows.of_predicates(np.arange(3))).strings().to_pylist() == lemmas


def test_distinct_values_past_the_limit_are_refused():
    sentences = list(srldb.read(flat(400, 200, tag="{}" + "N" * 100_000, verb_tag="V{}")))
    with pytest.raises(srldb.SrldbError, match="more than 2 GB"):
        extracted(sentences, [built_in_templates()["POSPath"]])


def test_a_huge_word_is_refused_only_with_many_dependents():
    assert extracted(list(srldb.read(flat(20, 1, head="a" * 400_000)))).pair_count == 20
    with pytest.raises(srldb.SrldbError, match=r"has 1,999 dependents.* 500 MB"):
        extracted(list(srldb.read(flat(2_000, 1, head="a" * 400_000))))


def test_a_sentence_with_too_much_text_is_refused():
    with pytest.raises(srldb.SrldbError, match="the limit is 100 MB"):
        extracted(list(srldb.read(flat(120, 1, tag="N" * 900_000))))


def test_sentences_with_long_words_do_not_share_a_batch():
    syntax = Syntax.of(list(srldb.read(flat(2_000, 1, head="a" * 200_000, copies=3))), "gold")
    assert [len(part) for part, _ in syntax.batches(np.arange(0))] == [2_000] * 3


@pytest.mark.parametrize("predicates", ["given", "find"])
@pytest.mark.parametrize("name", ["softmax", "thesis", "crf", "tosik"])
def test_splitting_predicates_into_groups_keeps_the_labels(name, predicates, monkeypatch):
    model = srldb.load_model(RELEASE / f"{name}.srlmodel")
    sentences = [*list(srldb.read(SAMPLE))[:10], *srldb.read(flat(60, 20))]
    whole = [each.predicates for each in model.label(sentences, predicates=predicates)]
    work_on(monkeypatch, 300)
    assert [each.predicates for each in model.label(sentences, predicates=predicates)] == whole


def test_splitting_predicates_into_groups_keeps_the_model_and_run(trained, monkeypatch):
    def stored(run):
        queries = (
            f"SELECT * EXCLUDE (run) FROM {view} WHERE run = {run.id} ORDER BY ALL" for view in ("outcomes", "pools")
        )
        return [list(trained.sql(query)) for query in queries]

    whole = stored(trained.evaluate("m", "sample-dev", store_pool=True))
    work_on(monkeypatch, 100)
    assert stored(trained.evaluate("m", "sample-dev", store_pool=True)) == whole
    other = srldb.open("other.duckdb")
    other.import_corpus(SAMPLE, "sample")
    other.split_corpus("sample", dev=0.2, test=0)
    other.train("sample-train", name="m", jobs=1)
    assert other.model("m").blob == trained.model("m").blob
