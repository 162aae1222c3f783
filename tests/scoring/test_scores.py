from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from strategies import TEXTS, predicates, read_text, saved, with_cell, with_rows

import srldb
from srldb.scoring.scores import Counts

GOLD = TEXTS["conll09"]


def scored(gold, system):
    return srldb.score(saved(gold, "gold.txt"), saved(system, "system.txt"))


def test_the_figures_of_eval09_on_croatian(data):
    scores = srldb.score(data / "conll09/hr-dev.conll", data / "conll09/hr-dev.mate-output.conll")
    assert scores.arguments == Counts(3_803, 3_750, 2_918)
    assert scores.unlabeled_arguments.correct == 3_491
    assert scores.predicates == Counts(2_021, 2_021, 1_705)
    assert scores.propositions.correct == 1_037
    assert (scores.exact_sentences, scores.sentences) == (196, 754)
    expected = {"sem_f1": 79.74, "unlabeled_sem_f1": 95.08, "proposition_f1": 51.31, "macro_f1": 89.87}
    assert {key: round(scores.as_dict()[key], 2) for key in expected} == expected


@pytest.mark.parametrize(
    ("gold", "system", "equal"),
    [
        ("run.01", "walk.1", True),
        ("run.00", "run.0", True),
        ("run.a1", "walk.a1", True),
        ("run.01", "run.10", False),
        ("run.a01", "run.a1", False),
        ("a.b.01", "c.b.01", False),
        ("v-w1f1", "v-w2f1", False),
    ],
)
def test_a_sense_with_one_dot_is_compared_by_its_suffix(gold, system, equal):
    scores = scored(GOLD.replace("try.01", gold), GOLD.replace("try.01", system))
    assert (scores.pred_f1, scores.roleset_f1, scores.arg_f1) == (100 if equal else 50, 50, 100)


def test_a_composite_label_counts_once_for_each_distinct_part():
    assert scored(GOLD.replace("A1", "A1|A2|A1"), GOLD.replace("A1", "A2")).arguments == Counts(4, 3, 3)


def test_only_a_token_with_a_sense_is_a_predicate():
    scores = scored(GOLD, GOLD.replace("try.01", "_"))
    assert (scores.predicates, scores.arguments) == (Counts(2, 1, 1), Counts(3, 1, 1))


@pytest.mark.parametrize(("column", "value"), [(8, "3"), (10, "obj")])
def test_las_compares_head_and_deprel(column, value):
    scores = scored(GOLD * 2, GOLD + with_cell(GOLD, 1, column, value))
    assert (scores.las, scores.sem_f1, scores.exact_sentences) == (pytest.approx(500 / 6), 100, 1)


def test_a_file_with_no_gold_tree_is_scored_by_its_predicted_one_and_gives_no_las_as_gold():
    blanked = with_rows(GOLD, lambda row: [*row[:8], "_", *row[9:]])
    assert scored(GOLD, blanked).las == pytest.approx(200 / 3)
    assert scored(blanked, GOLD).las is None


def test_a_system_that_found_nothing_scores_zero():
    scores = scored(GOLD, TEXTS["conllu"])
    assert (scores.sem_f1, scores.semantics.precision, scores.las) == (0, 0, 100)


@pytest.mark.parametrize(
    ("gold", "system", "message"),
    [
        (GOLD * 2, GOLD, r"system file ends before sentence 2 \(gold.txt, line 5\)"),
        (GOLD, GOLD * 2, r"gold file ends before sentence 2 \(system.txt, line 5\)"),
        (GOLD * 2, GOLD + with_cell(GOLD, 3, 1, "naps"), "sentence 2, token 3: 'sleeping'.*'naps'"),
        (GOLD, TEXTS["conllu"].partition("3\t")[0], "token 3: 'sleeping'.*nothing"),
        (TEXTS["conllu"], GOLD, "no senses"),
    ],
    ids=["short system", "short gold", "other form", "short sentence", "unlabelled gold"],
)
def test_files_that_cannot_be_compared_are_refused(gold, system, message):
    with pytest.raises(srldb.SrldbError, match=message):
        scored(gold, system)


def dependencies(corpus):
    """The reference: a set of (sentence, predicate, argument or 0 for the sense, label)."""
    found = set()
    for number, own in enumerate(corpus):
        for each in own:
            sense = each.sense.split(".")[1].lstrip("0") if each.sense.count(".") == 1 else each.sense
            found.add((number, each.token, 0, sense))
            found.update((number, each.token, argument.head, argument.label) for argument in each.arguments)
    return found


@given(st.lists(st.tuples(predicates(3, at_least=1), predicates(3)), min_size=1, max_size=4))
def test_the_scorer_agrees_with_plain_set_arithmetic(pairs):
    (sentence,) = read_text(GOLD)
    sides = list(zip(*pairs, strict=True))
    scores = srldb.score(*([sentence.with_predicates(own) for own in side] for side in sides))
    gold, system = map(dependencies, sides)

    def counts(kept):
        return Counts(*(sum(map(kept, among)) for among in (gold, system, gold & system)))

    assert scores.arguments == counts(lambda each: each[2] > 0)
    assert scores.predicates == counts(lambda each: each[2] == 0)
    assert scores.sem_f1 == pytest.approx(200 * len(gold & system) / (len(gold) + len(system)))
    labels = {each[3] for each in gold | system if each[2]}
    assert scores.labels == {label: counts(lambda each, label=label: each[3] == label) for label in labels}
    unlabelled = [Counter(each[:3] for each in side if each[2]) for side in (gold, system)]
    assert scores.unlabeled_arguments.correct == (unlabelled[0] & unlabelled[1]).total()
    assert scores.propositions.correct == len({each[:2] for each in gold} - {each[:2] for each in gold ^ system})
    assert scores.exact_sentences == len(pairs) - len({each[0] for each in gold ^ system})
