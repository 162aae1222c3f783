-- The roles of each roleset.

SELECT
    lexicon AS lexicon,
    roleset AS roleset,
    label AS label, -- Spelt as A0 or AM-LOC.
    description AS description, -- What the role is in this roleset, such as giver.
    'ARG' || label[2:] AS long_label -- Spelt as ARG0 or ARGM-LOC.
FROM stored_roles
