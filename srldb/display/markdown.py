"""Writing Markdown in which users' text stays text."""

import re
from collections.abc import Iterable, Sequence

from .._util.printable import one_line

# Characters that are markup anywhere, and those that would start a list or a rule. A pipe is left to `table`.
_MARKUP = re.compile(r"[\\`*_\[\]<>#~&$]|^[-+=]|(?<=\d)[.)](?= |$)")
_PLAIN_URL = re.compile(r"https://[\w./%-]+", re.ASCII)


def text(value: object) -> str:
    return _MARKUP.sub(r"\\\g<0>", one_line(value))


def code(value: object) -> str:
    """Return a code span. Unlike escaped text, it is also safe from renderers that link addresses and @mentions."""
    content = one_line(value) or " "
    fence = "`" * (1 + max(map(len, re.findall("`+", content)), default=0))
    return f"{fence} {content} {fence}" if "`" in content else f"{fence}{content}{fence}"


def link(title: str, url: str) -> str:
    """Return a link or, unless the address is a plain HTTPS one, the title alone."""
    return f"[{text(title)}]({url})" if _PLAIN_URL.fullmatch(url) else text(title)


def bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {each}" for each in items)


def table(header: Sequence[str], rows: Iterable[Sequence[str]], numeric: Sequence[bool] = ()) -> str:
    """Return a pipe table, with the numeric columns aligned to the right. The cells must be escaped already."""
    lines = [header, ["---:" if each else "---" for each in numeric or [False] * len(header)], *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |" for line in lines)
