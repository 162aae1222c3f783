"""Building URLs that work for any name of a corpus or model."""

import re
from urllib.parse import quote, urlencode

from starlette.convertors import Convertor, register_url_convertor

# Percent-encoding is not enough: servers decode %2F before routing, and browsers resolve %2E%2E like "..".
_ESCAPED = re.compile(r"[/~%\\]|^\.(?=\.?$)")
_ESCAPE = re.compile("~([0-7][0-9A-F])")


class _Name(Convertor[str]):
    """A route receives a name through `{parameter:name}`."""

    regex = "[^/]+"

    def convert(self, value: str) -> str:
        return _ESCAPE.sub(lambda match: chr(int(match[1], 16)), value)

    def to_string(self, value: str) -> str:
        return quote(_ESCAPED.sub(lambda match: f"~{ord(match[0]):02X}", value), safe=":@")


register_url_convertor("name", _Name())


def url(*segments: object, **query: object) -> str:
    """Return the path of these segments, with the query's parameters other than None and "". A list repeats one."""
    path = "/" + "/".join(_Name().to_string(str(each)) for each in segments)
    given = {name: value for name, value in query.items() if value is not None and value != ""}
    return f"{path}?{urlencode(given, doseq=True)}" if given else path
