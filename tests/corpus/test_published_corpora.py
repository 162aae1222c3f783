from pathlib import Path

import pytest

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
}


@pytest.mark.parametrize("file", COUNTS)
def test_it_imports_with_its_counts_and_exports_cell_for_cell(data, store, file):
    corpus = store.import_corpus(data / file, "c")
    assert corpus.format == Path(file).parent.name
    assert (corpus.sentences, corpus.tokens, corpus.predicates, corpus.arguments) == COUNTS[file]
    counts = ", ".join(f"(SELECT count(*) FROM {view})" for view in ("sentences", "tokens", "predicates", "arguments"))
    assert store.sql(f"SELECT {counts}") == [COUNTS[file]]
    store.export_corpus("c", "out.txt")
    exported, original = (path.read_text("utf-8").strip("\n").split("\n") for path in (Path("out.txt"), data / file))
    assert exported == original
