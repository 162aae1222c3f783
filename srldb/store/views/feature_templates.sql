-- The feature templates, each a SQL expression.

SELECT
    name AS template, -- The name of the template.
    scope AS scope, -- What the template is computed for: a token, a predicate, or the path between the two.
    expression AS expression, -- The SQL expression.
    description AS description, -- A description of the template.
    kind AS kind, -- single (one value), set (a set of values), or children (a set with one value for each child of the predicate).
    built_in AS built_in -- Whether it comes with srldb.
FROM stored_templates
