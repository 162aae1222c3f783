-- The feature templates, each a SQL expression.

SELECT
    name AS template, -- The name of the template.
    scope AS scope, -- What it has a value for: a token, a predicate, or the path between the two.
    expression AS expression, -- Its SQL.
    description AS description, -- What it says.
    kind AS kind, -- single, set, or children: a set with one member for each child of the predicate.
    built_in AS built_in -- Whether it comes with srldb.
FROM stored_templates
