"""The pool of templates that a search may choose from."""

from collections.abc import Mapping, Sequence
from itertools import combinations

from ..features.sets import GLOBAL_FEATURES
from ..features.templates import Template, parts_of, resolve, thesis_templates

DEFAULT_POOL = "all"


def pool_names(pool: str | Sequence[str], catalogue: Mapping[str, Template]) -> list[str]:
    """The templates of a list, given as such or with commas, in which `thesis` and `all` stand for many."""
    everything = {**catalogue, **{name: Template(name, "predicate", "") for name in GLOBAL_FEATURES}}
    names: list[str] = []
    for entry in pool.replace(",", " ").split() if isinstance(pool, str) else pool:
        many = {"thesis": thesis_templates(), "all": list(catalogue)}
        names += many.get(entry) or ["+".join(part.name for part in resolve(entry, everything))]
    return sorted(set(names))


def candidates(stage: str, names: Sequence[str], catalogue: Mapping[str, Template]) -> dict[str, list[str]]:
    """The singles and the pairs that a stage can use."""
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
        return {"singles": singles, "pairs": [f"{whole}+{other}" for whole in singles for other in fitting]}
    pairs = [
        f"{first}+{second}"
        for first, second in combinations(fitting, 2)
        # Two sets of morphological features have a huge product, and the thesis leaves them out.
        if not (first.endswith("Feats") and second.endswith("Feats")) and not {*parts_of(first)} & {*parts_of(second)}
    ]
    return {"singles": fitting, "pairs": pairs}
