"""Human-readable output: each predicate on a line, with its roles as bracketed phrases."""

import re

from rich.style import Style

from .._util.printable import printable
from ..corpus.sentence import Sentence
from ..corpus.spans import with_phrases
from ..corpus.surface import Surface

# These colours avoid a contrast of red with green, which colour-blind readers may not see.
_NUMBERED = [Style.parse(name) for name in ("bright_blue", "yellow", "magenta")]
_OTHER, _BOLD = Style.parse("cyan"), Style.parse("bold")


def _style(label: str) -> Style:
    number = re.search("[0-9]", label)
    return _NUMBERED[min(int(number[0]), len(_NUMBERED) - 1)] if number else _OTHER


def readable(sentence: Sentence, *, colour: bool) -> str:
    def shown(text: str, style: Style | None = None) -> str:
        line = printable(" ".join(text.split()))
        return style.render(line) if style and colour else line

    sentence, surface = with_phrases(sentence), Surface.of(sentence)
    lines = [shown(surface.text)]
    width = max((len(each.sense or "") for each in sentence.predicates), default=0)
    for predicate in sentence.predicates:
        first, last = sentence.extent(predicate)
        verb = shown(f"[V: {' '.join(sentence.forms[first - 1 : last])}]", _BOLD)
        parts: dict[object, tuple[int, str]] = {"V": (first, verb)}  # several heads may share a phrase
        for each in predicate.arguments:
            role = f"{each.label} ({each.description})" if each.description else each.label
            parts[each.label, each.span] = each.head, shown(f"[{role}: {each.text}]", _style(each.label))
        sense = shown(predicate.sense or "", _BOLD) + " " * (width - len(predicate.sense or ""))
        lines.append(f"  {sense}  {' '.join(part for _, part in sorted(parts.values(), key=lambda part: part[0]))}")
    if not sentence.predicates:
        lines.append("  (not labelled)" if sentence.fault else "  (no predicate)")
    return "\n".join(lines)
