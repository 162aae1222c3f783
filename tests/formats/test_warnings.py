"""Files that are read with a warning, or refused with the name of their real cause."""

import gzip

import pytest
from strategies import PREDICATES, TEXTS, read_text, saved, tabbed, with_cell, with_rows

import srldb

ENGLISH = TEXTS["up1-english"]


def test_swapped_label_columns_are_warned_of(caplog):
    read_text(ENGLISH + with_rows(ENGLISH, lambda row: [*row[:11], row[12], row[11]]))
    assert "line 6: the label columns seem to be swapped in 1 sentence" in caplog.text


def test_one_stray_v_is_not_reported_as_swapped_columns(caplog):
    (sentence,) = read_text(with_cell(with_cell(ENGLISH, 3, 12, "_"), 2, 12, "V"))
    assert sentence.predicates == PREDICATES and not caplog.records


@pytest.mark.parametrize("name", ["train", "dev"])
def test_the_published_english_files_are_read_without_a_warning(data, name, caplog):
    sentences = list(srldb.read(data / f"up1/en_ewt-up-{name}.conllu"))
    assert not caplog.records
    assert sum(not each.annotated for each in sentences) == {"train": 0, "dev": 28}[name]


@pytest.mark.parametrize("semantics", [("_ A0", "bark.01 _"), ("_", "_")])
def test_conll_2008_is_named(semantics):
    rows = "1 Dogs dog NNS NNS Dogs dog NNS 2 SBJ", "2 bark bark VBP VBP bark bark VBP 0 ROOT"
    with pytest.raises(srldb.FormatError, match="line 1: this is the CoNLL-2008 format"):
        read_text(tabbed(*map(" ".join, zip(rows, semantics, strict=True))))


def test_gzip_is_read_by_its_suffix_in_any_case_and_named_otherwise(cli):
    packed = gzip.compress(ENGLISH.encode())
    assert cli("import", saved(packed, "DATA.CONLLU.GZ"), "--json").json[0]["corpus"] == "DATA"
    cli("export", "DATA", "-o", "OUT.GZ")
    assert list(srldb.read("OUT.GZ")) == read_text(ENGLISH)
    for source in ("-", saved(packed)):
        assert "this is gzip data" in cli("import", source, "--name", "c", stdin=packed, status=1).err
