from pathlib import Path

import pytest

import srldb

# Sentences, tokens, predicates and arguments, counted without srldb.
COUNTS = {
    "up1/en_ewt-up-train.conllu": (12_520, 203_851, 40_362, 82_217),
    "up1/en_ewt-up-dev.conllu": (2_002, 25_148, 4_977, 9_682),
    "up1/de-up-dev.conllu": (799, 12_348, 1_180, 2_844),
    "up1/es-up-dev.conllu": (1_552, 41_198, 3_700, 7_358),
    "up1/fi-up-dev.conllu": (716, 9_161, 1_477, 3_115),
    "up1/fr-up-dev.conllu": (1_596, 38_758, 3_043, 4_138),
    "up1/it-up-dev.conllu": (489, 10_921, 1_009, 2_084),
    "up1/zh-up-dev.conllu": (500, 12_663, 1_257, 2_681),
    "conll09/es-trial.txt": (50, 1_693, 190, 406),
    "conll09/hr-dev.conll": (754, 16_635, 2_021, 3_803),
    "conll09/hr-dev.mate-output.conll": (754, 16_635, 2_021, 3_750),
    "fipb/fipb-ud-dev.conllu": (716, 9_161, 1_589, 4_136),
    "up2/fr_sequoia-up-train.conllup": (2_231, 50_505, 3_276, 7_398),
    "up2/fr_sequoia-up-dev.conllup": (412, 9_999, 646, 1_438),
}


def syntax_of(path):
    return path.with_name(path.stem.replace("-up-", "-ud-") + ".conllu") if path.suffix == ".conllup" else None


def lines(path):
    return Path(path).read_text("utf-8").strip("\n").split("\n")


@pytest.mark.parametrize("file", COUNTS)
@pytest.mark.slow
def test_it_imports_with_its_counts_and_exports_cell_for_cell(data, store, file):
    corpus = store.import_corpus(data / file, "c", syntax=syntax_of(data / file))
    assert corpus.format == Path(file).parent.name
    assert (corpus.sentences, corpus.tokens, corpus.predicates, corpus.arguments) == COUNTS[file]
    counts = ", ".join(f"(SELECT count(*) FROM {view})" for view in ("sentences", "tokens", "predicates", "arguments"))
    assert store.sql(f"SELECT {counts}") == [COUNTS[file]]
    store.export_corpus("c", "out.txt")
    assert lines("out.txt") == lines(data / file)
    if syntax := syntax_of(data / file):
        store.export_corpus("c", "ud.txt", "conllu")
        assert lines("ud.txt") == lines(syntax)


@pytest.mark.parametrize("file", ["fipb/fipb-ud-dev.conllu", "up2/fr_sequoia-up-dev.conllup"])
def test_rewriting_its_predicates_reproduces_the_published_file(data, file):
    sentences = srldb.read(data / file, syntax=syntax_of(data / file))
    srldb.write((each.with_predicates(each.predicates) for each in sentences), "out.txt")
    assert lines("out.txt") == lines(data / file)


@pytest.mark.parametrize("file", ["fipb/fipb-ud-dev.conllu", "up2/fr_sequoia-up-dev.conllup"])
@pytest.mark.slow
def test_a_model_learns_from_it_and_its_output_file_scores_as_its_run(data, store, file):
    syntax = syntax_of(data / file)
    store.import_corpus(data / file, "c", syntax=syntax)
    store.split_corpus("c", dev=0.2, test=0)
    store.train("c-train", name="m", reranker="none", jobs=1)
    scores = store.evaluate("m", "c-dev").scores
    assert scores.arg_f1 > 45
    store.export_corpus("c-dev", "gold.txt")
    store.parse("gold.txt", "m", "system.txt", syntax=syntax)
    assert srldb.score("gold.txt", "system.txt", syntax=syntax).semantics == scores.semantics
