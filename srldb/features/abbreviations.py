"""Short placeholders for long strings, which a path query would otherwise copy into every predicate-word pair.

A head's `frame` grows with its number of children, and in a flat sentence that head is the ancestor of every pair.
Built-in path templates only copy text, concatenate it or compare it with a short constant. Their SQL can therefore run
unchanged on the placeholders, and the original text is restored once for each distinct value.
"""

from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from .column import MAX_TEXT, Column, too_much_text
from .sandbox import Sandbox

# The columns of `nodes` that path templates read and whose text can be of any length.
_COLUMNS = ("base", "marker", "frame", "pos", "deprel")
_LONG = 64  # bytes
# A placeholder is a string's index between two of these marks. Strings that contain the mark are abbreviated too, so
# that they cannot be mistaken for placeholders.
_MARK = "\t"


@dataclass(frozen=True)
class Abbreviations:
    texts: list[bytes]

    @classmethod
    def apply(cls, sandbox: Sandbox) -> "Abbreviations":
        """Replace the long strings in `nodes` with placeholders for the rest of the batch."""
        found = sandbox.query(
            f"SELECT DISTINCT text FROM (SELECT unnest([{', '.join(_COLUMNS)}]) AS text FROM nodes) "
            f"WHERE strlen(text) > {_LONG} OR contains(text, '{_MARK}')"
        )
        if len(found):
            short = [f"{_MARK}{number}{_MARK}" for number in range(len(found))]
            sandbox.abbreviate(_COLUMNS, found.append_column("short", [short]))
        return cls(found["text"].cast(pa.binary()).to_pylist())

    def expand(self, column: Column) -> Column:
        if not self.texts or not pc.any(pc.match_substring(column.values, _MARK)).as_py():
            return column
        short = column.values.to_pylist()
        # Check the size first, so that the error is raised before the memory is allocated.
        if sum(len(part) for value in short if value for part in self._parts(value)) > MAX_TEXT:
            raise too_much_text()
        values = [value and b"".join(self._parts(value)) for value in short]
        expanded = Column.encode(pa.array(values, pa.string()), sort=False)
        return Column(expanded.values, expanded.codes[column.codes], column.offsets)

    def _parts(self, value: str) -> list[bytes]:
        return [self.texts[int(part)] if at % 2 else part.encode() for at, part in enumerate(value.split(_MARK))]
