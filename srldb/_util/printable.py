"""Users' text on a terminal."""

import re

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")


def printable(text: str) -> str:
    """A corpus's control characters and bad bytes are shown, never obeyed by the terminal."""
    return _CONTROL.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def printable_data(text: str) -> str:
    """Like `printable`, for CSV, JSON and corpus files: CRLF line ends stay, and JSON stays valid."""
    return "\r\n".join(_CONTROL.sub(_data_escape, line) for line in text.split("\r\n"))


def _data_escape(match: re.Match[str]) -> str:
    """JSON has no \\x escapes, and has already escaped the characters below the space."""
    return printable(match[0]) if match[0] < " " else f"\\u{ord(match[0]):04x}"
