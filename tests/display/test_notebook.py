import sys
from xml.etree import ElementTree

import pytest

from srldb import SrldbError


def test_a_result_becomes_a_data_frame(saved):
    frame = saved.breakdown(1, "label").to_pandas()
    assert frame.set_index("value")["gold"].to_dict() == {"A0": 3, "A1": 1, "A2": 1}
    assert list(saved.sql("SELECT 1 AS a, 2 AS b LIMIT 0").df().columns) == ["a", "b"]


def test_without_pandas_the_message_says_how_to_get_it(saved, monkeypatch):
    result = saved.runs()
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(SrldbError, match="pip install pandas"):
        result.to_pandas()


def test_a_result_shows_its_first_rows_as_text(saved):
    html = saved.sql("""SELECT '<b>' AS "<i>", NULL AS n FROM range(150)""")._repr_html_()
    page = ElementTree.fromstring(f"<div>{html}</div>")
    assert [cell.text for cell in page.iter("th")] == ["<i>", "n"]
    assert [cell.text for cell in page.iter("td")] == ["<b>", "NULL"] * 100
    assert page.findtext("p") == "The first 100 of 150 rows."
