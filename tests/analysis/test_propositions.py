import pytest

from srldb import SrldbError


def places(listed):
    return [(each.sentence.number, each.predicate) for each in listed.page]


@pytest.mark.parametrize(
    ("filters", "condition"),
    [
        ({}, "true"),
        ({"kind": "sense"}, "kind = 'sense'"),
        ({"gold": "ARG2", "predicted": "ARG1"}, "gold = 'ARG2' AND predicted = 'ARG1'"),
    ],
)
def test_the_pages_hold_the_errors_of_the_view(trained, filters, condition):
    errors = trained.sql(f"SELECT sentence, predicate FROM errors WHERE run = 1 AND {condition}")
    expected = sorted(set(errors))
    pages = [trained.list_errors(1, limit=limit, offset=at, **filters) for at, limit in [(0, 1), (1, 10**30), (99, 1)]]
    assert [places(each) for each in pages] == [expected[:1], expected[1:], []]
    assert {(each.errors, each.propositions) for each in pages} == {(len(errors), len(expected))}
    assert errors


def test_errors_are_fixed_broken_or_kept_and_a_faulty_filter_is_refused(saved):
    for name, value, message in [("of", "fixed", "change"), ("kind", "boundary", "span"), ("search", "a" * 201, "200")]:
        with pytest.raises(SrldbError, match=message):
            saved.list_errors(1, **{name: value})
    saved.save_score("gold.txt", "system.txt", name="again")
    counts = {
        runs: [saved.list_errors(*runs, of=each).errors for each in ("fixed", "broken", "kept", "1")]
        for runs in [(1, 2), (2, 1), (1, 3)]
    }
    assert counts == {(1, 2): [6, 0, 0, 6], (2, 1): [0, 6, 0, 6], (1, 3): [0, 0, 12, 6]}


def test_each_figure_has_the_rows_of_its_query(trained):
    (run,) = trained.overview(1).runs
    for sql, rows in [run.kinds, run.fixes, run.losses, run.matrix, *run.breakdowns.values()]:
        expected = trained.sql(sql)
        assert [tuple(row[name] for name in expected.columns) for row in rows] == expected != []
