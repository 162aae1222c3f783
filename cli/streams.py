"""The standard streams: what a closed pipe does to a command, and what a terminal may be sent."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import TextIO, cast

from srldb._util.files import OutputClosedError
from srldb._util.printable import printable_data

_until_exit = ExitStack()


class _Stream(io.TextIOBase):
    """Once its reader has gone, it drops what it is given. With `stop`, it first raises OutputClosedError."""

    def __init__(self, stream: TextIO, *, stop: bool = False, escape: bool = False) -> None:
        self.stream: TextIO = stream.stream if isinstance(stream, _Stream) else stream
        self._stop, self._escape = stop, escape and stream.isatty()

    @property
    def encoding(self) -> str:  # type: ignore[override]
        return self.stream.encoding

    def fileno(self) -> int:
        return self.stream.fileno()

    def isatty(self) -> bool:
        return self.stream.isatty()

    def write(self, text: str) -> int:
        try:
            self.stream.write(printable_data(text) if self._escape else text)
        except OSError as error:
            self._give_up(error)
        return len(text)

    def flush(self) -> None:
        try:
            self.stream.flush()
        except OSError as error:
            self._give_up(error)

    def close(self) -> None:
        """The stream underneath outlives this one."""

    def _give_up(self, error: OSError) -> None:
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), self.fileno())  # or Python's last flush fails too, and changes the exit status
        if not isinstance(error, BrokenPipeError):
            raise error
        if self._stop:
            raise OutputClosedError from error


@contextmanager
def standard_streams() -> Iterator[None]:
    """In this block a message that nobody reads is dropped, so the command does its work and keeps its status."""
    with _until_exit as stack:
        # A stream is None if the command was started without it.
        out, err = (each or stack.enter_context(Path(os.devnull).open("w")) for each in (sys.stdout, sys.stderr))  # noqa: SIM115
        # Corpora are UTF-8 whatever the locale.
        out.reconfigure(encoding="utf-8", errors="surrogateescape", newline="\n")  # type: ignore[union-attr]
        with redirect_stdout(cast(TextIO, _Stream(out))), redirect_stderr(cast(TextIO, _Stream(err))):
            yield


def destination(output: Path | None, *, escape: bool = True) -> Path | TextIO:
    """Where a command's data goes: the file that -o names, or else a stream that stops the command when it is closed.

    A terminal gets control characters escaped. Give `escape=False` for a format that does that itself, and has colours.
    """
    if output is None or str(output) == "-":
        return cast(TextIO, _Stream(sys.stdout, stop=True, escape=escape))
    if output.is_char_device():  # such as /dev/tty
        device = output.open("w", buffering=1, encoding="utf-8", errors="surrogateescape", newline="\n")
        if _until_exit.enter_context(device).isatty():
            return cast(TextIO, _Stream(device, stop=True, escape=escape))
    return output
