"""What counts as an argument when errors are analysed: a label on a head word, or a label on a whole phrase."""

from ..corpus.rules import is_bracketed
from ..store.corpora import Corpus


def lacks_heads(corpus: Corpus) -> bool:
    """Return whether the corpus has only spans, so that each argument's first token stands in for its head."""
    return is_bracketed(corpus.layout) and not corpus.has_trees
