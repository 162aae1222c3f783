"""The pool of templates that a search may choose from."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations

from ....features.sets import GLOBAL_FEATURES, checked_name
from ....features.templates import Template, canonical, parts_of, resolve, thesis_templates

POOLS = ("all", "thesis")


def entries_of(pool: str | Sequence[str]) -> Sequence[str]:
    """Return the entries of a pool, which is either a list or a comma-separated string."""
    return re.findall(r"[^,\s]+", re.sub(r"\s*\+\s*", "+", pool)) if isinstance(pool, str) else pool


def pool_names(pool: str | Sequence[str], catalogue: Mapping[str, Template]) -> list[str]:
    """Return the template names in a pool, expanding the shorthands `thesis` and `all`."""
    names: list[str] = []
    for entry in entries_of(pool):
        many = {"thesis": thesis_templates(), "all": list(catalogue)}
        # The reranker stage accepts every name.
        names += many.get(entry) or [checked_name("reranker", entry, catalogue)]
    return _distinct(sorted(names))


def _distinct(names: Iterable[str]) -> list[str]:
    """Keep one spelling of each conjunction, and drop conjunctions that repeat a part."""
    spellings: dict[str, str] = {}
    for name in names:
        if len(set(parts_of(name))) == len(parts_of(name)):
            spellings.setdefault(canonical(name), name)
    return list(spellings.values())


def candidates(stage: str, names: Sequence[str], catalogue: Mapping[str, Template]) -> dict[str, list[str]]:
    """Return the single templates and the pairs of templates that a stage can use."""
    named = [name for name in names if GLOBAL_FEATURES.keys() & parts_of(name)]
    fitting = [
        name
        for name in names
        if name not in named
        and all(
            part.scope == "predicate" if stage == "reranker" else part.fits(stage) for part in resolve(name, catalogue)
        )
    ]
    if stage == "reranker":
        singles = named or list(GLOBAL_FEATURES)
        return {"singles": singles, "pairs": _distinct(f"{whole}+{other}" for whole in singles for other in fitting)}
    pairs = [
        f"{first}+{second}"
        for first, second in combinations(fitting, 2)
        # Two sets of morphological features have a huge product, and the thesis leaves them out.
        if not (first.endswith("Feats") and second.endswith("Feats"))
    ]
    return {"singles": fitting, "pairs": _distinct(pairs)}
