"""Score a raw-text model on the model-labelled everyday sentences of everyday.txt."""

import argparse
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from common import show_table

import srldb

EXAMPLES = Path(__file__).with_suffix(".txt")

_ARGUMENT = re.compile(r" \[([A-Z0-9-]+)( name| amount)?: ([^]]+)\]")
_PROPOSITION = re.compile(rf"  (\w+)(?: (\w+\.\d+))?((?:{_ARGUMENT.pattern})+)")
_NUMBERED = re.compile(r"([RC]-)?ARG\d")


class Phrase(NamedTuple):
    label: str
    text: str

    def __str__(self) -> str:
        return f"[{self.label}: {self.text}]"


class Proposition(NamedTuple):
    word: str
    sense: str | None
    arguments: list[Phrase]

    def __str__(self) -> str:
        return " ".join(map(str, filter(None, [self.word, self.sense, *self.arguments])))


class Example(NamedTuple):
    kind: str
    text: str
    propositions: list[Proposition]
    names_and_amounts: list[str]


def read_examples() -> list[Example]:
    examples: list[Example] = []
    kind = ""
    for number, line in enumerate(EXAMPLES.read_text(encoding="utf-8").splitlines(), 1):
        if line.startswith("## "):
            kind = line.removeprefix("## ")
        elif match := _PROPOSITION.fullmatch(line):
            arguments = _ARGUMENT.findall(match[3])
            phrases = [Phrase(label, text) for label, _, text in arguments]
            examples[-1].propositions.append(Proposition(match[1], match[2], phrases))
            examples[-1].names_and_amounts.extend(text for _, mark, text in arguments if mark)
        elif line[:1].isspace():
            raise ValueError(f"{EXAMPLES}, line {number}: expected a word, an optional sense, and [LABEL: phrase]s.")
        elif line and not line.startswith("#"):
            examples.append(Example(kind, line, [], []))
    return examples


def propositions_of(sentences: Sequence[srldb.Sentence]) -> Iterator[Proposition]:
    for sentence in sentences:
        for predicate in sentence.predicates:
            phrases = [Phrase(each.label, each.text or "") for each in predicate.arguments]
            yield Proposition(sentence.forms[predicate.token - 1], predicate.sense, phrases)


def is_right(expected: Proposition, found: Proposition) -> bool:
    """Return whether `found` has the expected sense and arguments, and no other numbered argument."""
    checked = [each for each in found.arguments if each in expected.arguments or _NUMBERED.match(each.label)]
    return expected.sense in (None, found.sense) and sorted(checked) == sorted(expected.arguments)


def score(example: Example, found: Sequence[Proposition]) -> tuple[Counter[str], list[str]]:
    """Return the counts for one sentence, and lines that describe its mistakes."""
    by_word = {each.word: each for each in found}
    phrases = {argument.text for each in found for argument in each.arguments}
    counts, mistakes = Counter[str](), []
    for expected in example.propositions:
        given = by_word.get(expected.word, Proposition("no predicate", None, []))
        counts["arguments"] += len(expected.arguments)
        counts["right arguments"] += sum(each in given.arguments for each in expected.arguments)
        if not is_right(expected, given):
            mistakes += [f"  expected: {expected}", f"  found:    {given}"]
    counts["sentences"], counts["right sentences"] = 1, int(not mistakes)
    counts["names and amounts"] = len(example.names_and_amounts)
    counts["right names and amounts"] = sum(each in phrases for each in example.names_and_amounts)
    return counts, mistakes


def shares(counts: Counter[str]) -> Iterator[str]:
    for unit in ("sentences", "arguments", "names and amounts"):
        right, total = counts[f"right {unit}"], counts[unit]
        yield f"{right / total:.0%} ({right}/{total})" if total else ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="A model file, or the name of a stored model.")
    parser.add_argument("--db", help="The store that holds the model.")
    parser.add_argument("--show", action="store_true", help="Print each mistake.")
    options = parser.parse_args()
    model = srldb.open(options.db).model(options.model)
    by_kind: dict[str, Counter[str]] = defaultdict(Counter)
    for example in read_examples():
        counts, mistakes = score(example, list(propositions_of(model.label_text(example.text))))
        by_kind[example.kind] += counts
        if options.show and mistakes:
            print(f"{example.kind}: {example.text}", *mistakes, "", sep="\n")
    by_kind["All"] = sum(by_kind.values(), Counter[str]())
    header = ["Kind", "Sentences wholly right", "Expected arguments found", "Names and amounts whole"]
    show_table(header, ([kind, *shares(counts)] for kind, counts in by_kind.items()))


if __name__ == "__main__":
    try:
        main()
    except srldb.SrldbError as error:
        sys.exit(str(error))
