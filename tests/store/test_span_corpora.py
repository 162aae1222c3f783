"""Corpora with gold spans in the store."""

import gzip
import tarfile
from dataclasses import replace
from pathlib import Path

import duckdb
import pytest
from bracket_corpora import BRACKETS, HEADS, MASKED, ONTONOTES, PHRASES, PREDICATES, PROPBANK, TREES, phrases
from strategies import ENTRY_TEXTS, TEXTS, numbered, read_text, saved, written

import srldb
from srldb.api import corpora
from srldb.corpus.sentence import Parser
from srldb.scoring.spans import phrases_of

MIXED = HEADS + TEXTS["up1-english"]  # the bracket files lack the last sentence


@pytest.fixture
def joined(store):
    store.import_corpus(saved(MIXED), "c", spans=saved(PROPBANK, "spans.txt"))
    return store


class ChainParser:
    """Stands in for a spaCy pipeline. In its trees each word heads the next."""

    parser = Parser("chain", "1")

    def annotate(self, sentences):
        for each in sentences:
            layer = each.predicted._replace(head=list(range(len(each))), deprel=["dep"] * len(each))
            yield replace(each, predicted=layer, parser=self.parser)


@pytest.fixture
def parser(monkeypatch):
    monkeypatch.setattr(corpora, "load_pipeline", lambda _: ChainParser())
    return "chain"


def first(store, corpus):
    return next(store.sentences(corpus))


def with_gold_spans(store, corpus):
    mask = store._workspace.with_gold_spans(store.corpus(corpus)).tolist()
    assert mask == [each.has_gold_spans for each in store.sentences(corpus)]
    return mask


def test_bracket_corpora_need_no_trees_and_export_as_they_were_read(store):
    for layout, text in BRACKETS.items():
        corpus = store.import_corpus(saved(text), layout)
        assert (corpus.sentences, corpus.predicates, corpus.arguments, corpus.has_trees) == (2, 2, 5, False)
        assert written(store.sentences(layout)) == text
    assert store.sql("SELECT DISTINCT span_source FROM phrases") == [("gold",)]
    assert store.corpus_statistics("conll05")["labels"]["ARG0"] == 2
    store.check_corpus("conll05")
    assert store.import_corpus(saved(PROPBANK.replace("   ", "\t")), "conll2012") == store.corpus("conll2012")
    assert store.check().problems == []


def test_the_commands_join_files_and_respell_labels(cli):
    cli("import", saved(MASKED), "--syntax", saved(TREES, "ud.conllu"), "--name", "brackets")
    assert cli("export", "brackets").out == MASKED
    assert cli("export", "brackets", "--format", "up1").out == HEADS
    assert cli("export", "brackets", "--labels", "short").out == MASKED.replace("ARG", "A")
    cli("import", saved(HEADS), "--spans", saved(MASKED, "spans.txt"), "--name", "heads")
    assert cli("export", "heads").out == HEADS
    assert phrases(read_text(cli("export", "heads", "--format", "conll2012").out)[0]) == PHRASES


def test_joined_spans_are_in_the_sentences_the_views_and_the_columns(joined):
    assert (first(joined, "c").predicates, first(joined, "c").extents) == (PREDICATES, {5: (5, 6)})
    assert with_gold_spans(joined, "c") == [True, True, False]
    assert joined.sql("SELECT joined_spans FROM sentences ORDER BY sentence") == [(True,), (True,), (False,)]
    assert joined.sql("SELECT DISTINCT sentence, span_source FROM arguments ORDER BY ALL") == [(1, "gold"), (3, "rule")]
    assert joined.sql("SELECT span_first, span_last FROM predicates WHERE sentence = 1 ORDER BY 1") == [(4, 4), (5, 6)]
    _, semantics = joined._workspace.columns(joined.corpus("c"), "gold")
    assert semantics.span.tolist() == [[1, 2], [3, 3], [5, 7], [1, 2], [7, 7], *[[0, 0]] * 3]


def test_joined_spans_are_part_of_the_content(joined):
    assert joined.import_corpus("corpus.txt", "c", spans=saved(ONTONOTES, "other.txt")) == joined.corpus("c")
    with pytest.raises(srldb.SrldbError, match="other content"):
        joined.import_corpus("corpus.txt", "c")
    assert joined.check().problems == []
    with duckdb.connect(joined.path) as connection:
        connection.execute("UPDATE stored_entry_arguments SET span_first = 2 WHERE span_last = 2")
    assert joined.check().problems[0] == "The corpus 'c' does not match its fingerprint."


def test_joined_spans_survive_subsets_splits_appends_and_edits(joined, caplog):
    joined.subset_corpus("c", "part", "joined_spans")
    joined.import_corpus(saved(numbered(1, 6)), "part", append=True)
    assert with_gold_spans(joined, "part") == [True, True, *[False] * 6]
    parts = [each for part in joined.split_corpus("part", dev=0.5, test=0) for each in joined.sentences(part.name)]
    assert [phrases(each) for each in parts if each.has_gold_spans and each.predicates] == [PHRASES]
    caplog.clear()
    joined.add_corpus([first(joined, "c").with_predicates(PREDICATES[1:])], "edited")
    assert phrases(first(joined, "edited")) == PHRASES[1:] and "Left out" not in caplog.text
    assert joined.check().problems == []


def test_the_spans_of_up2_are_gold_and_a_bracket_file_replaces_them(store):
    store.import_corpus(saved(ENTRY_TEXTS["up2-merged"]), "own")
    assert with_gold_spans(store, "own") == [True]
    text = written(read_text(MIXED), "up2").replace("A0:1\t_", "A0:1\tA0:1-2")
    store.import_corpus(saved(text), "c", spans=saved(PROPBANK, "spans.txt"))
    assert (with_gold_spans(store, "c"), phrases(first(store, "c"))) == ([True, True, False], PHRASES)
    assert written(store.sentences("c")) == text
    assert store.check().problems == []


def test_annotate_moves_labels_by_default_if_the_spans_come_from_brackets(joined, parser):
    joined.import_corpus(saved(ONTONOTES), "brackets", syntax=saved(TREES, "ud.conllu"))
    joined.import_corpus(saved(ONTONOTES), "treeless")
    joined.import_corpus(saved(written(joined.sentences("c"), "up2")), "up2")
    for corpus, heads, head in [("c", None, 1), ("c", "gold", 2), ("brackets", None, 1), ("up2", None, 2)]:
        sentence = first(joined, joined.annotate(corpus, parser, f"{corpus}-{heads}", heads=heads).name)
        assert sentence.predicates[0].arguments[0][:4] == (head, "ARG1", None, (1, 2))
        assert sentence.has_gold_spans and (corpus == "up2" or phrases(sentence) == PHRASES)
    assert with_gold_spans(joined, "c-None") == [True, True, False]
    assert joined.annotate("treeless", parser, "parsed").has_predicted_layer
    assert written(joined.sentences("parsed")) == written(joined.sentences("brackets-None")) == ONTONOTES
    assert joined.check().problems == []


def test_parse_answers_in_the_layout_of_a_bracket_file(trained):
    model, trees = trained.model("m"), saved(TREES, "ud.conllu")
    for layout, text in BRACKETS.items():
        trained.parse(saved(text), model, "out.txt", syntax=trees, save_as=layout, jobs=1)
        found = list(srldb.read("out.txt"))
        assert [(each.layout, [p.token for p in each.predicates]) for each in found] == [(layout, [4, 5]), (layout, [])]
        assert any(each.arguments for each in found[0].predicates)
        assert written(trained.sentences(layout)) == Path("out.txt").read_text()
        kept = {"conll2012": 6, "conll2012-ontonotes": 6, "conll05": 4, "conll05-props": 1}[layout]
        assert [line.split()[:kept] for line in written(found).splitlines()] == [
            line.split()[:kept] for line in text.splitlines()
        ]
    with pytest.raises(srldb.FormatError, match=r"line 1: a bracket file has no dependency trees.*--syntax"):
        trained.parse(saved(PROPBANK), model, "out.txt", jobs=1)
    assert trained.check().problems == []


def test_joined_spans_add_span_scores_and_change_no_head_score(trained):
    trained.import_corpus(saved(MIXED), "heads")
    trained.import_corpus(saved(MIXED), "both", spans=saved(PROPBANK, "spans.txt"))
    trained.import_corpus("spans.txt", "brackets", syntax=saved(TREES, "ud.conllu"))
    heads, both, brackets = (trained.evaluate("m", name).scores for name in ("heads", "both", "brackets"))
    assert (both.semantics, both.arguments, heads.span_f1) == (heads.semantics, heads.arguments, None)
    assert both.spans == brackets.spans and both.spans.gold == 4
    trained.parse("both", "m", save_as="output", jobs=1)
    assert not trained._workspace.with_gold_spans(trained.corpus("output")).any()
    assert trained.check().problems == []


def scored_phrases(sentences):
    return [[(p.token, each.extent(p), phrases_of(p)) for p in each.predicates] for each in sentences]


@pytest.mark.slow
def test_the_english_head_labels_gain_exactly_the_published_spans(data, store, caplog):
    heads, brackets = data / "up1/en_ewt-up-dev.conllu", data / "spans/en_ewt-dev.gold_conll.gz"
    corpus = store.import_corpus(heads, "c", spans=brackets)
    assert (corpus.sentences, corpus.predicates, corpus.arguments) == (2_002, 4_977, 9_682)
    (warning,) = caplog.messages
    assert "left 28 sentences without spans" in warning
    stored = [each for each in store.sentences("c") if each.has_gold_spans]
    assert scored_phrases(stored) == scored_phrases(srldb.read(brackets))

    with tarfile.open(data / "spans/propbank-release-ewt.tar.gz") as archive:
        listed = archive.extractfile("docs/evaluation/ewt.dev.txt").read().decode().split()
        names = {f"data/google/ewt/{each.removesuffix('.conllu')}.gold_skel" for each in listed}
        masked = b"\n".join(archive.extractfile(each).read() for each in archive if each.name in names)
    assert store.import_corpus(heads, "masked", spans=saved(masked)).fingerprint == corpus.fingerprint


@pytest.mark.slow
def test_the_english_brackets_are_rewritten_cell_for_cell(data, store):
    path = data / "spans/en_ewt-dev.gold_conll.gz"
    corpus = store.import_corpus(path, "c", syntax=data / "up1/en_ewt-up-dev.conllu")
    assert (corpus.sentences, corpus.tokens, corpus.predicates, corpus.arguments) == (1_974, 24_969, 4_977, 9_600)
    text = written(each.with_predicates(each.predicates) for each in store.sentences("c"))
    assert text.strip().splitlines() == gzip.decompress(path.read_bytes()).decode().strip().splitlines()
