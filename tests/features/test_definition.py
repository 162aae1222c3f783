import numpy as np
import pytest

import srldb
from srldb import SrldbError
from srldb.corpus.columns import Rows, Syntax
from srldb.features.definition import check_repeatable, define
from srldb.features.extractor import Extractor
from srldb.sample import SAMPLE

SENTENCES = list(srldb.read(SAMPLE))[:6]
SYNTAX = Syntax.of(SENTENCES, "gold")
DEPTH = "(WITH RECURSIVE up AS (SELECT arg.head AS t UNION {}) SELECT count(*) FROM up)"


def depth(sentence, token):
    return 1 + depth(sentence, sentence.gold.head[token - 1]) if token else 0


def children(sentence, token):
    return [form for form, head in zip(sentence.forms, sentence.gold.head, strict=True) if head == token]


@pytest.mark.parametrize(
    ("sql", "scope", "expected"),
    [
        ("right(ARG.form, 3) -- its ending", "token", lambda s, p, a: [s.forms[a - 1][-3:]]),
        ("len(words) - pred.token;", "predicate", lambda s, p, a: [len(s) - p]),
        ("arg.token - pred.token", "path", lambda s, p, a: [a - p]),
        ("(SELECT list(form) FROM words WHERE head = arg.token)", "token", lambda s, p, a: children(s, a)),
        ("[w.form FOR w IN words IF w.head = pred.token]", "predicate", lambda s, p, a: children(s, p)),
        ("WITH a AS (FROM words), b AS (FROM a) SELECT count(*) FROM b", "predicate", lambda s, p, a: [len(s)]),
        (DEPTH.format("SELECT words[t].head FROM up WHERE t > 0"), "token", lambda s, p, a: [depth(s, a)]),
    ],
)
def test_a_template_gets_the_narrowest_scope_and_reads_only_the_current_sentence(sql, scope, expected):
    template = define("Own", sql)
    instances = Extractor([template]).corpus(SYNTAX, SYNTAX.starts[:-1] + 1)
    assert template.scope == scope
    for sentence, start in zip(SENTENCES, SYNTAX.starts, strict=False):
        for token in range(1, len(sentence) + 1):
            column = instances.column("Own", Rows(np.array([start + 1]), np.array([start + token - 1])))
            assert sorted(column.strings().to_pylist()) == sorted(map(str, expected(sentence, 2, token)))


REFUSED = {
    "Did you mean arg.form": ["arg.frm"],
    'column "form" not found.*A template sees': ["form"],
    "gold semantics": [
        "arg.label",
        "pred.sense",
        "arg.misc",
        "arg['label']",
        "(SELECT label FROM words)",
        "(SELECT count(*) FROM arguments)",
    ],
    "not deterministic": ["random()", "current_date", "hash(arg.form)", "(SELECT form FROM words USING SAMPLE 1)"],
    "outside the sentence": [
        "lag(arg.form) OVER ()",
        "(SELECT count(*) FROM tokens)",
        "(SELECT count(*) FROM main.words)",
        "(SELECT count(*) FROM 'words.csv')",
        "(SELECT count(*) FROM read_text('words.csv'))",
        '"#sentence"',
        "(WITH marks AS (FROM marks) SELECT count(*) FROM marks)",
        "(WITH RECURSIVE marks AS (FROM marks UNION FROM marks) SELECT count(*) FROM marks)",
        "(WITH marks AS (SELECT 1) SELECT 1) + (SELECT count(*) FROM marks)",
    ],
    "must be one expression": ["", "arg.form), (pred.form", "1) UNION SELECT (2"],
    "exactly one SQL statement": ["1); SELECT (2"],
    "aggregate needs a subquery": ["count(*)"],
    "several rows": ["unnest([1, 2])"],
    "Name a column": ["COLUMNS(*)"],
    r"Write lower\(arg.form\)": ["arg.form.lower()"],
}


@pytest.mark.parametrize(("sql", "message"), [(sql, message) for message in REFUSED for sql in REFUSED[message]])
def test_faulty_sql_is_refused(sql, message):
    with pytest.raises(SrldbError, match=message):
        define("Own", sql)


@pytest.mark.parametrize(
    ("name", "message"),
    [("A+B", "cannot name"), ("", "cannot name"), ("argpos", "ArgPOS is a built-in"), ("all", "names a pool")],
)
def test_a_faulty_name_is_refused(name, message):
    with pytest.raises(SrldbError, match=message):
        define(name, "arg.form")


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("(SELECT string_agg(form) FROM words)", "no stated order"),
        (DEPTH.format("SELECT head FROM words, up WHERE token = t"), "change with the sentences around it"),
        ("arg.form::INTEGER", "Could not convert"),
    ],
)
def test_a_template_that_goes_wrong_on_real_sentences_is_refused(sql, message):
    with pytest.raises(SrldbError, match=message):
        check_repeatable(define("Own", sql), SYNTAX)
