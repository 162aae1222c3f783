"""Wraps the standard streams to handle closed pipes, and to escape control characters on a terminal."""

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
    """A stream that discards output once its pipe is closed. With `stop`, it first raises OutputClosedError."""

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
        """Do nothing, because the underlying stream must stay open."""

    def _give_up(self, error: OSError) -> None:
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), self.fileno())  # or the flush at exit fails too and changes the exit status
        if not isinstance(error, BrokenPipeError):
            raise error
        if self._stop:
            raise OutputClosedError from error


@contextmanager
def standard_streams() -> Iterator[None]:
    """Discard messages written to a closed pipe, so that the command still finishes with its usual exit status."""
    with _until_exit as stack:
        # A stream is None if the command was started without it.
        out, err = (each or stack.enter_context(Path(os.devnull).open("w")) for each in (sys.stdout, sys.stderr))  # noqa: SIM115
        # Corpora are UTF-8 whatever the locale.
        out.reconfigure(encoding="utf-8", errors="surrogateescape", newline="\n")  # type: ignore[union-attr]
        with redirect_stdout(cast(TextIO, _Stream(out))), redirect_stderr(cast(TextIO, _Stream(err))):
            yield


def destination(output: Path | None, *, escape: bool = True) -> Path | TextIO:
    """Return the file named by -o, or else a stream that stops the command when its pipe is closed.

    Control characters are escaped on a terminal. Pass `escape=False` for a format that escapes them itself and uses
    colours.
    """
    if output is None or str(output) == "-":
        return cast(TextIO, _Stream(sys.stdout, stop=True, escape=escape))
    if output.is_char_device():  # such as /dev/tty
        device = output.open("w", buffering=1, encoding="utf-8", errors="surrogateescape", newline="\n")
        if _until_exit.enter_context(device).isatty():
            return cast(TextIO, _Stream(device, stop=True, escape=escape))
    return output
