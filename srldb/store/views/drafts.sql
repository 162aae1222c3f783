-- The corrections that were made in the workbench and are not yet committed. A sentence that was edited in two tabs
-- at once has a row for each.

SELECT
    history AS corpus,
    uid AS uid,
    (draft ->> 'checked')::BOOLEAN AS checked, -- Whether the sentence was marked as checked.
    draft ->> 'propositions' AS propositions, -- Its predicates and their arguments, as JSON.
    saved_at AS saved_at -- When it was last edited, in UTC.
FROM stored_drafts
