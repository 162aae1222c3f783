-- The stored lexicons.

SELECT
    l.name AS lexicon,
    (SELECT count(*) FROM stored_rolesets AS r WHERE r.lexicon = l.name) AS rolesets, -- The number of rolesets.
    (SELECT count(*) FROM stored_roles AS r WHERE r.lexicon = l.name) AS roles, -- The number of roles.
    l.fingerprint AS fingerprint -- The SHA-256 of its content.
FROM stored_lexicons AS l
