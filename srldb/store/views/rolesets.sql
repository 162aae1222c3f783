-- The rolesets of each lexicon.

SELECT
    lexicon AS lexicon,
    roleset AS roleset,
    lemma AS lemma, -- The lemma that it is filed under.
    name AS name, -- What it means.
    aliases AS aliases -- The lemmas that can have it.
FROM stored_rolesets
