"""Short stand-ins for long text, which a path query would otherwise copy into every pair of a sentence.

A head's frame is as long as its list of children, and in a flat sentence that head is every pair's ancestor.
A built-in path template only copies text, joins it, or compares it with a short constant. So it can run over the
stand-ins, with its SQL as it is, and the text is put back once for each distinct value.
"""

from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from .column import MAX_TEXT, Column, too_much_text
from .sandbox import Sandbox

_COLUMNS = ("base", "marker", "frame", "pos", "deprel")  # the open-ended text of `nodes` that path templates read
_LONG = 64  # bytes
_MARK = "\t"  # encloses the number of a text. A text that contains it is abbreviated too, so none is mistaken for one.


@dataclass(frozen=True)
class Abbreviations:
    texts: list[bytes]

    @classmethod
    def apply(cls, sandbox: Sandbox) -> "Abbreviations":
        """Replace the long text in `nodes`, for the rest of the batch."""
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
        # Measured first, so that a refusal comes before the memory is spent.
        if sum(len(part) for value in short if value for part in self._parts(value)) > MAX_TEXT:
            raise too_much_text()
        values = [value and b"".join(self._parts(value)) for value in short]
        expanded = Column.encode(pa.array(values, pa.string()), sort=False)
        return Column(expanded.values, expanded.codes[column.codes], column.offsets)

    def _parts(self, value: str) -> list[bytes]:
        return [self.texts[int(part)] if at % 2 else part.encode() for at, part in enumerate(value.split(_MARK))]
