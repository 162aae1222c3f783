"""Keeping text as text when a spreadsheet opens a CSV file."""

import re

_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@].", re.DOTALL)


def as_text(value: object) -> object:
    """Prefix an apostrophe to text such as =SUM(A1) or -LRB-, which a spreadsheet would run as a formula."""
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value
