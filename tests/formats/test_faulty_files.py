import gzip

import pytest
from strategies import ENTRY_TEXTS, HEAD, LABELLED, SENSE, TEXTS, read_text, saved, tabbed, with_cell, with_rows

import srldb

each_layout = pytest.mark.parametrize("layout", TEXTS)
each_labelled_layout = pytest.mark.parametrize("layout", LABELLED)


def assert_refused(content, line, cause, *arguments):
    with pytest.raises(srldb.FormatError, match=cause) as caught:
        read_text(content, *arguments)
    assert str(caught.value).startswith(f"corpus.txt, line {line}: " if line else "corpus.txt: ")


@each_layout
@pytest.mark.parametrize(
    ("head", "cause"),
    [
        ("4", "HEAD 4 is outside the sentence, which has 3"),
        ("-1", "outside the sentence"),
        ("99999", "outside the sentence"),
        ("x", "not 'x'"),
        ("_", "not '_'"),
        ("02", "not '02'"),
        ("3", "cycle: token 3"),
    ],
)
def test_a_faulty_head(layout, head, cause):
    assert_refused(TEXTS[layout] + with_cell(TEXTS[layout], 3, HEAD[layout], head), 7, cause)


@each_layout
def test_a_cycle_through_several_tokens(layout):
    assert_refused(with_cell(TEXTS[layout], 2, HEAD[layout], "3"), 2, "cycle")


def test_a_faulty_predicted_head():
    assert_refused(with_cell(TEXTS["conll09"], 2, 9, "7"), 2, "PHEAD 7 is outside")


@each_layout
@pytest.mark.parametrize(("found", "cause"), [("4", "out of order"), ("2", "out of order"), ("x", "token ID")])
def test_a_faulty_id(layout, found, cause):
    assert_refused("# comment\n" + with_cell(TEXTS[layout], 3, 0, found), 4, cause)


@each_layout
def test_a_blank_line_inside_a_sentence(layout):
    assert_refused(TEXTS[layout] + TEXTS[layout][:-1] + "\n4" + TEXTS[layout][1:], 9, "out of order")


@each_labelled_layout
def test_a_label_without_a_predicate(layout):
    assert_refused(with_cell(TEXTS[layout], 2, 99, "A2"), 2, "'A2' is in label column 3, which has no predicate")


@each_labelled_layout
@pytest.mark.parametrize("lost", [1, 2])
def test_fewer_label_columns_than_predicates(layout, lost):
    assert_refused(with_rows(TEXTS[layout], lambda row: row[:-lost]), 4 - lost, "fewer label columns")


@each_layout
def test_a_row_cut_off_before_its_syntax_ends(layout):
    cut = with_rows(TEXTS[layout], lambda row: row[: HEAD[layout] + 1] if row[0] == "3" else row)
    assert_refused(TEXTS[layout] + cut, 7, "cut off")


@each_labelled_layout
def test_a_row_cut_off_before_its_sense(layout):
    assert_refused(with_rows(TEXTS[layout], lambda row: row[: SENSE[layout]] if row[0] == "1" else row), 1, "cut off")


@each_labelled_layout
def test_a_stray_tab_that_would_move_a_label_to_the_next_predicate(layout):
    text = with_cell(TEXTS[layout], 1, SENSE[layout] + 2, "_")
    assert_refused(with_cell(text, 1, SENSE[layout] - 2, "nsubj\t"), 1, "stray tab")


@pytest.mark.parametrize(("deps", "misc"), [("2:nsubj\t", "SpaceAfter=No"), ("2:nsubj", "SpaceAfter=\tNo")])
def test_a_stray_tab_that_would_shift_misc_into_the_sense_column(deps, misc):
    assert_refused(with_cell(with_cell(TEXTS["up1-english"], 1, 9, misc), 1, 8, deps), 1, "stray tab")


@pytest.mark.parametrize("text", [TEXTS["conllu"], ENTRY_TEXTS["fipb"], ENTRY_TEXTS["up2-merged"]])
def test_a_stray_tab_in_a_layout_with_no_label_columns(text):
    with pytest.raises(srldb.FormatError, match="columns"):
        read_text(with_cell(with_cell(text, 1, 8, "_"), 1, 7, "ns\tubj"))


@each_layout
def test_rows_separated_by_spaces_need_a_consistent_count(layout):
    text = with_cell(TEXTS[layout], 2, 7, "two words").replace("\t", " ")
    assert_refused(TEXTS[layout] + text, 6, "separated by spaces")


@each_layout
@pytest.mark.parametrize("start", ["# sent_id = 2\n", "\ufeff# sent_id = 2\n"])
def test_files_joined_in_the_middle_of_a_line(layout, start):
    assert_refused(TEXTS[layout].rstrip("\n") + start + TEXTS[layout], 3, "Break the line")


def test_a_fillpred_other_than_y():
    assert_refused(with_cell(TEXTS["conll09"], 2, 12, "yes"), 2, "FILLPRED")


def test_a_file_may_have_no_trees_but_may_not_lack_some():
    bare, parsed = tabbed("1 Hello _ _ _ _ _ _ _ _").strip(), tabbed("1 Hello _ _ _ _ 0 root _ _").strip()
    assert [sentence.gold.has_tree for sentence in read_text(f"{bare}\n\n{bare}\n")] == [False, False]
    assert_refused(f"{bare}\n\n{parsed}\n", 1, "no dependency tree")
    assert_refused(f"{parsed}\n\n{bare}\n", 3, "no dependency tree")


@each_layout
def test_bytes_in_another_encoding(layout):
    assert_refused(TEXTS[layout].replace("sleeping", "rêver").encode("latin-1"), 3, "not utf-8.*--encoding")


def test_utf_16_is_not_guessed():
    assert_refused(TEXTS["conllu"].encode("utf-16"), 1, "--encoding")


@pytest.mark.parametrize("encoding", ["klingon", "hex"])
def test_an_unknown_encoding(encoding):
    with pytest.raises(srldb.SrldbError, match=f"no encoding '{encoding}'"):
        read_text(TEXTS["conllu"], encoding=encoding)


@pytest.mark.parametrize("content", ["", "\n \n", "\ufeff", "# a comment\n"])
def test_an_empty_file(content):
    assert_refused(content, None, "empty")


@pytest.mark.parametrize(
    ("content", "named"),
    [
        ('[{"tokens": ["Cats"]}]\n', "JSON.*one whole object on each line"),
        ("<corpus>\n</corpus>\n", "XML"),
        (TEXTS["conll09"].replace("\t", ";"), "semicolons"),
        ('"1"\t"Cats"\n', "in quotes"),
        ('"# text = Cats, too"\n' + TEXTS["conllu"], "in quotes"),
        ("Cats try sleeping.\n", "plain text.*--text"),
        ("3 cats try sleeping.\n", "plain text.*--text"),
        ("Cats\ttry\n", "token ID"),
        ("1\tCats\tNNS\n", "3 columns"),
    ],
)
def test_a_foreign_format_is_named(content, named):
    assert_refused(content, 1, named)


def test_a_stated_format_that_the_content_contradicts():
    assert_refused(TEXTS["conll09"], 1, "this is conll09, not up1", "up1")


def test_a_change_of_format_in_mid_file():
    for first in LABELLED:
        for second in set(LABELLED) - {first}:
            with pytest.raises(srldb.FormatError, match=r"line [567]"):
                read_text(TEXTS[first] + TEXTS[second])


def test_semantics_far_into_a_plain_file_are_not_dropped():
    text = TEXTS["conllu"] * 2_000 + TEXTS["up1-english"]
    assert_refused(text, 8_001, "Name the file's format")
    assert len(read_text(text, "up1")[-1].predicates) == 2


def test_the_limit_on_tokens():
    def flat(length):
        return tabbed(*(f"{token} a a X X _ 0 root _ _" for token in range(1, length + 1)))

    assert len(read_text(flat(2_000))[0]) == 2_000
    assert_refused(flat(2_001), 1, "2,000 tokens")


def test_the_limit_on_a_line_counts_bytes():
    assert_refused(with_cell(TEXTS["conllu"], 2, 1, "é" * 600_000), 2, "1 MB")


@pytest.mark.parametrize("content", [b"not packed", gzip.compress(TEXTS["conllu"].encode())[:-12]], ids=["no", "cut"])
def test_a_damaged_gzip_file(content):
    with pytest.raises(srldb.FormatError, match=r"corpus\.gz: cannot be read"):
        list(srldb.read(saved(content, "corpus.gz")))


@pytest.mark.parametrize("path", ["absent.txt", "."])
def test_a_path_that_is_not_a_file(path):
    with pytest.raises(srldb.FormatError, match="cannot be read"):
        list(srldb.read(path))
