"""Ordinary sentences are split off whole, and the others line by line. Both ways must give the same blocks."""

from dataclasses import replace
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from strategies import TEXTS, damaged

from srldb import FormatError
from srldb.formats import blocks


def split(text):
    lines = [f"{line}\n" for line in text.split("\n")]
    try:
        return [replace(each, error=str(each.error)) for each in blocks.split_blocks(lines, "f", lenient=True)]
    except FormatError as error:
        return str(error)


@pytest.mark.parametrize("layout", TEXTS)
@settings(max_examples=150)
@given(drawn=st.data(), run_lines=st.sampled_from([2, 3, 200]))
def test_whole_sentences_and_single_lines_give_the_same_blocks(layout, drawn, run_lines):
    text = drawn.draw(damaged(layout)) + drawn.draw(damaged(layout))
    with mock.patch.object(blocks, "_RUN_LINES", run_lines):
        whole = split(text)
    with mock.patch.object(blocks, "_ordinary_block", return_value=None):
        assert whole == split(text)


@pytest.mark.parametrize("layout", TEXTS)
def test_a_clean_sentence_is_ordinary(layout):
    assert blocks._ordinary_block(TEXTS[layout].splitlines(keepends=True)[:-1], 1, "f")
