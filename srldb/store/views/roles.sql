-- The roles of each roleset.

SELECT
    lexicon AS lexicon,
    roleset AS roleset,
    label AS label, -- The short form of the label, such as A0 or AM-LOC.
    description AS description, -- What the role means in this roleset, such as giver.
    'ARG' || label[2:] AS long_label -- The long form of the label, such as ARG0 or ARGM-LOC.
FROM stored_roles
