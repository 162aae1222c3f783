"""The `# global.columns` line, which names the columns of a CoNLL-U Plus file."""

import re
from functools import lru_cache

COLUMNS = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")
SEMANTICS = ("UP:PRED", "UP:ARGHEADS", "UP:ARGSPANS")
_DECLARATION = re.compile(r"#\s*global\.columns\s*=(.*)")


def declared_columns(line: str) -> tuple[str, ...]:
    match = _DECLARATION.match(line)
    return tuple(match[1].split()) if match else ()


@lru_cache(maxsize=16)
def usual_names(columns: tuple[str, ...]) -> tuple[str, ...]:
    """Map project-specific columns to the standard names that the file lacks, such as STANZA:HEAD to HEAD.

    This applies only to a file whose only tree is in such columns. Otherwise the names are returned unchanged.
    """
    names = list(columns)
    for usual in (*COLUMNS, *SEMANTICS):
        prefixed = [name for name in columns if name.endswith(f":{usual.removeprefix('UP:')}")]
        if usual not in columns and len(prefixed) == 1:
            names[names.index(prefixed[0])] = usual
    return tuple(names) if "HEAD" not in columns and {"ID", "FORM", "HEAD"} <= set(names) else columns
