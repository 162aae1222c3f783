"""Writing LaTeX in which users' text stays text."""

import re
from collections.abc import Iterable, Sequence

from .._util.printable import one_line

_ESCAPES = str.maketrans(
    {character: "\\" + character for character in "#$%&_{}"}
    | {character: f"{{{character}}}" for character in "[]*"}  # at the start of a row, \\ would take them as options
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        # The default font encoding has other glyphs in the places of these.
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        "'": r"\textquotesingle{}",
        '"': r"{\ttfamily\char34}",
        "↑": r"\textuparrow{}",
        "↓": r"\textdownarrow{}",
    }
)
_LIGATURE = re.compile(r"([-,])(?=\1)")


def text(value: object) -> str:
    return _LIGATURE.sub(r"\1{}", one_line(value).translate(_ESCAPES))


def number(digits: str) -> str:
    return digits.replace("-", "$-$")


def comment(value: object) -> str:
    return f"% {one_line(value)}"


def table(header: Sequence[str], rows: Iterable[Sequence[str]], numeric: Sequence[bool]) -> str:
    """Return a tabular environment with the rules of the booktabs package. The cells must be escaped already."""
    head, *body = (" & ".join(line) + r" \\" for line in [header, *rows])
    alignment = "".join("r" if each else "l" for each in numeric)
    lines = [rf"\begin{{tabular}}{{{alignment}}}", r"\toprule", head, r"\midrule", *body, r"\bottomrule"]
    return "\n".join([*lines, r"\end{tabular}"])
