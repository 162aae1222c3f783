-- The rolesets of each lexicon.

SELECT
    lexicon AS lexicon,
    roleset AS roleset,
    lemma AS lemma, -- The lemma under which the frame file lists the roleset.
    name AS name, -- A short description of the sense.
    aliases AS aliases -- The lemmas that can have this roleset.
FROM stored_rolesets
