import pytest

import srldb
from srldb.analysis.suggestions import Doubts, doubt, ranked


@pytest.fixture
def pool(trained):
    """The store with the dev sentences as the unlabelled corpus `pool`."""
    trained.export_corpus("sample-dev", "pool.conllu", "conllu")
    trained.import_corpus("pool.conllu")
    return trained


def order(*sentences):
    return [index for index, _ in ranked([Doubts(*each) for each in sentences])]


def test_less_sure_answers_are_more_doubtful():
    def proposition(sense, role):
        return srldb.Predicate(1, "go.01", [srldb.Argument(2, "A0", role)], sense)

    assert doubt(proposition(0.9, 0.9)) < min(doubt(proposition(0.5, 0.9)), doubt(proposition(0.9, 0.5)))


def test_the_ranking_weighs_doubt_against_length():
    assert order((0, 30, [("a", 1)]), (1, 10, []), (2, 10, [("b", 0.5)]), (3, 10, [("c", 1)])) == [3, 2, 0, 1]


def test_a_new_predicate_comes_before_one_that_was_chosen_and_a_repeated_sentence_last():
    go, stay = [("go", 1)], [("stay", 0.97)]
    assert order((0, 9, go), (0, 9, go), (1, 9, go), (2, 9, stay)) == [0, 3, 2, 1]


def test_suggestions_name_their_sentences_and_have_the_models_labels(pool):
    everything, stored = pool.suggest("pool", "m", limit=None), list(pool.sentences("pool"))
    labelled = pool.model("m").label(stored)
    assert sorted(each.sentence for each in everything) == list(range(1, len(stored) + 1))
    assert [each.score for each in everything] == sorted((each.score for each in everything), reverse=True)
    assert pool.suggest("pool", "m", limit=3) == everything[:3]
    for each in everything:
        assert (each.uid, each.labelled) == (stored[each.sentence - 1].uid, labelled[each.sentence - 1])


@pytest.mark.parametrize("format", ["up1", "brat"])
def test_sentences_that_were_written_out_and_checked_are_not_suggested_again(pool, cli, format):
    first = cli(*f"corpus suggest pool --model m --limit 4 -o batch --format {format} --json".split()).json
    cli("import", "batch", "--name", "pool", "--update", "--checked")
    checked = {each.uid for each in pool.sentences("pool") if each.provenance == "checked"}
    assert checked == {each["uid"] for each in first} and len(checked) == 4
    later = pool.suggest("pool", "m", limit=None)
    assert len(later) == pool.corpus("pool").sentences - 4 and checked.isdisjoint(each.uid for each in later)


def test_suggestions_are_spelt_as_the_corpus_is(trained, cli):
    cli("parse", "sample-dev", "--model", "m", "--labels", "short", "--save-as", "short")
    found = trained.suggest("short", "m", limit=None)
    labels = {a.label for each in found for p in each.labelled.predicates for a in p.arguments}
    assert "A0" in labels and "ARG" not in " ".join([*labels, *(each.reason for each in found)])


def test_marked_predicates_are_kept(trained):
    marked = [each.with_predicates([srldb.Predicate(1, None)]) for each in trained.sentences("sample-dev", [1, 2])]
    srldb.write(marked, "marked.txt", "conll09")
    trained.import_corpus("marked.txt")
    assert [[p.token for p in each.labelled.predicates] for each in trained.suggest("marked", "m")] == [[1], [1]]


def test_a_checked_corpus_has_nothing_to_suggest(trained, cli):
    finished = cli("corpus", "suggest", "sample", "--model", "m", "--json")
    assert finished.json == [] and "Every sentence of 'sample' is checked" in finished.err
    with pytest.raises(srldb.SrldbError, match="1 or more"):
        trained.suggest("sample", "m", limit=0)


def test_an_encoder_ranks_saved_text(encoded, cli):
    text = b"The pilot gave the key to Ann. Nobody sold the old car. Hello."
    cli("parse", "-", "--text", "--model", "e", "--save-as", "mine", stdin=text)
    suggestions = encoded.suggest("mine", "e")
    assert sorted(each.sentence for each in suggestions) == [1, 2, 3] and suggestions[0].score > 0
    assert suggestions[0].text in cli("corpus", "suggest", "mine", "--model", "e").out.splitlines()[2]


def test_writing_suggestions_warns_of_labels_that_an_update_would_take_for_corrections(pool, cli):
    warning = "The model's labels differ from those stored in 3 sentences."
    assert warning in cli("corpus", "suggest", "pool", "--model", "m", "--limit", "3", "-o", "first.jsonl").err
    cli("parse", "pool", "--model", "m", "--predicates", "find", "--save-as", "pool", "--update")
    assert "differ" not in cli("corpus", "suggest", "pool", "--model", "m", "--limit", "3", "-o", "second.jsonl").err
