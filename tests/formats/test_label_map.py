import csv
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import srldb
from srldb.formats.label_map import read_label_map

NAMES = st.text("AM-01_.éř", min_size=1, max_size=6)


@given(st.dictionaries(NAMES, NAMES, min_size=1), st.sampled_from("\t,; "), st.sampled_from([0, csv.QUOTE_ALL]))
def test_a_map_is_read_as_a_spreadsheet_wrote_it(names, separator, quoting):
    with Path("map.csv").open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=separator, quoting=quoting).writerows(names.items())
    assert read_label_map("map.csv") == names


def test_comments_empty_cells_and_padding_are_ignored():
    Path("map").write_text('# old, "new\n\nA0   Agent \nA1\xa0Theme\n,,\nA2, Goal,,\nA3\t\t-\n', "utf-8")
    assert read_label_map("map") == {"A0": "Agent", "A1": "Theme", "A2": "Goal", "A3": "-"}


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        (b"A0 Agent\nA1\n", 2, "two columns"),
        (b"A0 -> Agent\n", 1, "two columns"),
        (b"A0\tAgent # who acts\n", 1, "line of its own"),
        (b'{"A0": "Agent"}\n', 1, "not JSON"),
        (b"A0 Agent\nA0 Theme\n", 2, "'Theme' here, and to 'Agent' above"),
        (b"A0 Th\xe8me\n", 1, "UTF-8"),
        ("A0\tAgent\n".encode("utf-16"), 1, "UTF-8"),
        (b"A0 " + b"x" * 200_000, 1, "too long"),
        (b"# nothing\n", None, "maps nothing"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_faulty_map_is_refused_with_its_line(content, line, cause):
    Path("map").write_bytes(content)
    with pytest.raises(srldb.FormatError, match=cause) as raised:
        read_label_map("map")
    assert raised.value.line == line
