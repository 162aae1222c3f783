"""Phrasal senses, such as tear_down.05, which need their particle in the sentence."""

from collections import defaultdict

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .._util.arrays import Ints, Mask, Strings, owners_of, ranges
from ..corpus.columns import Semantics, Syntax

_MIN_SHARE = 0.9  # of a sense's occurrences in training, which must have the particle for it to be required


def is_joined(word: str, particle: str) -> bool:
    """Return whether a word includes the particle, as "breakdown" and "upkeep" do."""
    return word.lower().startswith(particle) or word.lower().endswith((particle, f"{particle}s"))


def has_particle(syntax: Syntax, predicates: Ints, particles: Strings) -> Mask:
    """Return whether each predicate's sentence has the given particle, as a word or joined to the predicate."""
    sentence = syntax.sentence[predicates]
    owner, words = owners_of(syntax.lengths[sentence]), ranges(syntax.starts[sentence], syntax.lengths[sentence])
    same = pc.equal(pc.utf8_lower(syntax.words["form"].take(words)), pa.array(particles, pa.string()).take(owner))
    joined = np.fromiter(map(is_joined, syntax.words["form"].take(predicates).to_pylist(), particles), bool)
    return np.asarray(joined | (np.bincount(owner, same.to_numpy(), minlength=len(predicates)) > 0))


def required_particles(syntax: Syntax, gold: Semantics) -> dict[str, str]:
    """Return the particle of each sense that is spelt verb_particle.NN, if training shows that it needs one."""
    particles = np.array([sense.rpartition(".")[0].partition("_")[2].partition("_")[0] for sense in gold.sense], object)
    phrasal = np.flatnonzero(particles.astype(bool))
    seen = defaultdict(list)
    for at, is_present in zip(phrasal, has_particle(syntax, gold.predicate[phrasal], particles[phrasal]), strict=True):
        seen[gold.sense[at], particles[at]].append(is_present)
    return dict(sorted(key for key, flags in seen.items() if np.mean(flags) >= _MIN_SHARE))
