import pytest
from hypothesis import given
from hypothesis import strategies as st
from strategies import saved

import srldb
from srldb.text import documents
from srldb.text.documents import paragraphs, read_paragraphs


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_blank_line_ends_a_paragraph_and_a_line_end_does_not(end):
    found = paragraphs([f"One{end}two{end} \t{end}three"], "d")
    assert [each.text.split() for each in found] == [["One", "two"], ["three"]]


@given(st.lists(st.text("ab. \r\n", max_size=30)))
def test_paragraphs_are_short_lose_no_word_and_do_not_depend_on_how_the_text_arrives(pieces):
    text = "".join(pieces)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(documents, "MAX_PARAGRAPH", 12)
        found = list(paragraphs(pieces, "d"))
        assert found == list(paragraphs([text], "d"))
    for each in found:
        assert 0 < len(each.text) <= 12
        assert text[each.start :].startswith(each.text)
        assert each.line == 1 + text.count("\n", 0, each.start)
    assert "".join("".join(each.text for each in found).split()) == "".join(text.split())


def test_one_long_line_is_cut_between_sentences():
    found = list(paragraphs(["Dr. Lee sold the old boat. " * 5000], "d"))
    assert len(found) > 4
    assert all(each.text.endswith("boat. ") for each in found)


@pytest.mark.parametrize(("written", "named"), [("utf-8-sig", "utf-8"), ("utf-16", "utf-16"), ("latin-1", "latin-1")])
def test_offsets_count_characters_and_no_byte_order_mark(written, named):
    found = read_paragraphs(saved("Café\r\n\r\nTea".encode(written)), named, "d")
    assert [(each.start, each.text) for each in found] == [(0, "Café\r\n\r\n"), (8, "Tea")]


def test_bytes_of_another_encoding_are_refused_by_their_line():
    with pytest.raises(srldb.FormatError, match=r"line 4.*--encoding"):
        list(read_paragraphs(saved("Tea\n\nand\ncafé".encode("latin-1")), "utf-8", "d"))
