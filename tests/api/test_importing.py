"""An import in several processes gives the same corpus and the same messages as reading sentence by sentence."""

import math
import multiprocessing
from contextlib import suppress
from unittest import mock

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from strategies import TEXTS, corpora, damaged, saved

import srldb
from srldb.formats.cells import plain_cells
from srldb.formats.detection import LAYOUTS
from srldb.formats.lines import lines_of
from srldb.formats.reader import Reader
from srldb.parallel.workers import job_count
from srldb.sample import SAMPLE
from srldb.store import file_staging
from srldb.store.database import Database
from srldb.store.staging import Staged


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr("srldb.store.file_staging.BATCH_ROWS", 100)
    monkeypatch.setattr("srldb.store.file_staging._MIN_COLUMN_ROWS", 50)


def with_faults():
    texts = [each.source for each in srldb.read(SAMPLE)]
    for at in (0, 100):
        texts[at] = texts[at].replace("\t0\troot", "\t99\troot")
    texts[120] = texts[120].replace("\t.\t.\t", '\t","\t.\t')
    return "\n\n".join(texts)


def test_the_corpus_and_the_warnings_are_those_of_one_process(store, caplog):
    paths = [saved(with_faults()), SAMPLE]
    corpus = store.import_corpus(paths, "a", skip_invalid=True, jobs=2)
    warnings = [each for each in caplog.messages if "'a'" not in each]
    caplog.clear()
    expected = store.add_corpus([each for path in paths for each in srldb.read(path, skip_invalid=True)], "b")
    assert len(warnings) == 4 and warnings == [each for each in caplog.messages if "'b'" not in each]
    assert corpus.fingerprint == expected.fingerprint and store.check().ok
    for view in ("sentences", "tokens", "phrases"):
        query = f"SELECT * EXCLUDE (corpus) FROM {view} WHERE corpus = ? ORDER BY ALL"
        assert store.sql(query, ["a"]) == store.sql(query, ["b"])


def test_the_first_fault_is_reported_and_no_store_is_left(store, tmp_path):
    clean = SAMPLE.read_bytes()
    path = saved(clean + b"1\tcut\n\n1\tcut\n\n1\t\xff\n")
    with pytest.raises(srldb.FormatError, match="cut off") as caught:
        store.import_corpus(path, jobs=2)
    assert caught.value.line == clean.count(b"\n") + 1 and list(tmp_path.iterdir()) == [tmp_path / path]


def test_files_of_two_formats_are_refused(store):
    with pytest.raises(srldb.SrldbError, match="this is conll09, and the corpus is up1-english"):
        store.import_corpus([SAMPLE, saved(TEXTS["conll09"])], "c", jobs=1)


def test_small_files_are_staged_together_and_reported_apart(store, tmp_path, caplog):
    texts = [each.source + "\n\n" for each in srldb.read(SAMPLE)][:6]
    texts[3] += texts[3].replace("\t0\troot", "\t99\troot")
    paths = [tmp_path / f"{number}.conllu" for number in range(6)]
    for path, text in zip(paths, texts, strict=True):
        path.write_text(text)
    assert len(list(file_staging.parts(paths[:2], Reader(), None))) == 1
    assert store.import_corpus(paths, "a", skip_invalid=True).sentences == 6
    assert any(each.endswith("3.conllu: left out 1 of 2 sentences.") for each in caplog.messages)


def test_a_daemonic_process_starts_no_workers():
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.apply(job_count, [None]) == 1


def test_an_error_beside_the_new_store_is_not_blamed_on_it(tmp_path):
    with pytest.raises(PermissionError), Database(tmp_path / "new.duckdb").creating_meanwhile():
        raise PermissionError
    assert not list(tmp_path.iterdir())


def staged_both_ways(path):
    """Return the rows and the warnings of a file when it is read in columns, and when it is read as sentences."""
    results = []
    for min_rows in (0, math.inf):
        with mock.patch.object(file_staging, "_MIN_COLUMN_ROWS", min_rows):
            groups = [file_staging.stage(each) for each in file_staging.parts([path], Reader(skip_invalid=True), None)]
        staged = Staged.joining(batch for batches, _ in groups for batch in batches)
        reports = [(list(map(str, each.faults)), each.oddities) for _, some in groups for each in some]
        results.append(({name: pa.concat_tables(part).to_pylist() for name, part in staged.parts.items()}, reports))
    return results


@pytest.mark.parametrize("layout", TEXTS)
def test_a_clean_file_is_staged_in_columns(layout):
    (blocks,) = Reader().batches(path := saved(TEXTS[layout] * 2), None, 1_000)
    assert plain_cells(blocks).is_plain.tolist() == [True, True]
    in_columns, as_sentences = staged_both_ways(path)
    assert in_columns == as_sentences


@pytest.mark.parametrize("layout", TEXTS)
@settings(max_examples=20)
@given(drawn=st.data())
def test_columns_give_the_rows_that_sentences_do(layout, drawn):
    text = "\n\n".join(lines_of(each, LAYOUTS[layout]) for each in drawn.draw(corpora(layout)))
    in_columns, as_sentences = staged_both_ways(saved(text))
    assert in_columns == as_sentences


@pytest.mark.parametrize("layout", TEXTS)
@settings(max_examples=60)
@given(drawn=st.data())
def test_a_damaged_sentence_is_staged_alike_in_columns(layout, drawn):
    path = saved(f"{TEXTS[layout]}{drawn.draw(damaged(layout))}\n\n{TEXTS[layout]}")
    with suppress(srldb.FormatError):
        in_columns, as_sentences = staged_both_ways(path)
        assert in_columns == as_sentences


def test_the_sample_is_staged_alike_among_unusual_and_faulty_sentences():
    text = with_faults().replace("# text = The", "# document = a\n# start_char = 7\n# text = The")
    in_columns, as_sentences = staged_both_ways(saved(text.replace("\tNN\t", "\tNN \t", 5)))
    assert in_columns == as_sentences


def test_a_large_load_is_stored_whole_under_its_memory_limit(store, monkeypatch):
    monkeypatch.setattr("srldb.store.entries._MANY_ENTRIES", 10)
    monkeypatch.setattr("srldb._util.spool._IN_MEMORY", 20_000)
    store.import_corpus(SAMPLE, "c", jobs=1)
    assert list(store.sentences("c")) == list(srldb.read(SAMPLE)) and store.check().ok
