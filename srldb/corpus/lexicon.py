"""A lexicon: the rolesets of a PropBank, and the description of each role."""

import hashlib
import json
import re
from dataclasses import astuple, dataclass
from functools import cached_property


def role_label(label: str) -> str:
    """Convert a corpus's label to the lexicon's spelling: ARG0, R-ARG0, arg0-agt and PBArg_0 all become A0."""
    if numbered := re.fullmatch(r"(?:[RC]-)?(?:PB)?A(?:RG)?_?(\d)(?:-.*)?", label, re.IGNORECASE):
        return f"A{numbered[1]}"
    return re.sub(r"^(?:[RC]-)?(?:PB)?A(?:RG)?M[-_]", "AM-", label.upper())


@dataclass(frozen=True)
class Roleset:
    roleset: str
    lemma: str
    name: str
    aliases: list[str]  # the lemmas that can have this roleset, such as `giving` for give.01
    roles: dict[str, str]  # a description for each label


@dataclass(frozen=True)
class Lexicon:
    rolesets: list[Roleset]  # sorted

    @cached_property
    def fingerprint(self) -> str:
        return hashlib.sha256(json.dumps([*map(astuple, self.rolesets)], sort_keys=True).encode()).hexdigest()

    @cached_property
    def roles(self) -> dict[str, dict[str, str]]:
        return {each.roleset: each.roles for each in self.rolesets}
