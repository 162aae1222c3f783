"""Escaping users' text so that it is safe to print on a terminal."""

import re

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")


def printable(text: str) -> str:
    """Escape control characters and undecodable bytes, so that a terminal shows them instead of acting on them."""
    return _CONTROL.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def one_line(value: object) -> str:
    """Return a value as printable text, with a single space for each run of white space."""
    return printable(" ".join(str(value).split()))


def printable_data(text: str) -> str:
    """Like `printable`, for CSV, JSON and corpus files: CRLF line ends stay, and JSON stays valid."""
    return "\r\n".join(_CONTROL.sub(_data_escape, line) for line in text.split("\r\n"))


def _data_escape(match: re.Match[str]) -> str:
    """Escape one character as \\uXXXX, since JSON has no \\x escapes.

    Characters below the space use the escapes of `printable`. They never occur in JSON, which has escaped them already.
    """
    return printable(match[0]) if match[0] < " " else f"\\u{ord(match[0]):04x}"
