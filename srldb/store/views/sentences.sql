-- The sentences of all corpora.

SELECT
    c.name AS corpus,
    s.sentence AS sentence,
    s.sent_id AS sent_id, -- The identifier in the comments of the file.
    s.text AS text, -- The text in the comments of the file, or else the forms joined by spaces.
    s.length AS tokens, -- The number of tokens.
    s.predicates AS predicates, -- The number of predicates.
    s.document AS document, -- For raw text, the file that it came from.
    s.start_char AS start_char, -- Where the text begins in that document, in characters from 0.
    s.annotated AS annotated, -- False if the sentence was never annotated for predicates. Training and scoring skip such sentences.
    s.joined_spans AS joined_spans, -- After `import --spans`, whether the bracket file has the sentence with all its predicates. Otherwise NULL.
    s.uid AS uid,
    s.provenance AS provenance -- `unlabelled`; `model:` and the model that labelled it; or `checked`, if a person gave or checked its labels.
FROM stored_sentences AS s
JOIN stored_corpora AS c ON c.id = s.corpus_id
