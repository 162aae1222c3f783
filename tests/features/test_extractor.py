import duckdb
import joblib
import numpy as np
import pytest
from small_corpora import NO_PREDICATE, SLEEPS, conll09

import srldb
from srldb._util.errors import SrldbError
from srldb.corpus.columns import Semantics, Syntax
from srldb.features import sandbox
from srldb.features.extractor import Extractor
from srldb.features.templates import Template, built_in_templates
from srldb.sample import SAMPLE

# Longer than any sentence of the sample, and deeper than a path may be.
CHAIN = "\n".join(f"a-long-word-{n} w X _ {n} dep {'_' if n else 'w.01'} _" for n in range(300))


def columns(extractor, sentences):
    syntax = Syntax.of(sentences, "gold")
    instances = extractor.batch(syntax, Semantics.of([each.predicates for each in sentences], syntax).predicate)
    return {
        name: (each.strings().to_pylist(), None if each.offsets is None else np.diff(each.offsets).tolist())
        for name, each in instances.columns.items()
    }


def sentences_of(*texts):
    return list(srldb.read(conll09("batch.txt", *texts)))


def test_reused_query_plans_give_the_same_columns_as_fresh_ones():
    templates, sample = built_in_templates().values(), list(srldb.read(SAMPLE))
    kept = Extractor(templates)
    for batch in sentences_of(NO_PREDICATE), sentences_of(SLEEPS), sample, sentences_of(CHAIN), sample[5:7]:
        assert columns(kept, batch) == columns(Extractor(templates), batch)


def test_a_long_job_reopens_its_database_with_the_same_restrictions(monkeypatch):
    monkeypatch.setattr(sandbox, "_WORDS_PER_DATABASE", 2 * sandbox._MIN_BATCH_WORDS)
    extractor, batch = Extractor(built_in_templates().values()), sentences_of(SLEEPS)
    (only,) = extractor._sandboxes._idle
    first, wanted = only._connection, columns(extractor, batch)
    assert [columns(extractor, batch) for _ in range(4)] == [wanted] * 4
    with pytest.raises(duckdb.ConnectionException, match="closed"):
        first.execute("SELECT 1")
    with pytest.raises(SrldbError, match="disabled"):
        only.query("FROM read_text('batch.txt')")


def test_batches_that_are_held_at_once_do_not_see_each_other(monkeypatch):
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "2")
    extractor, batch = Extractor(built_in_templates().values()), sentences_of(SLEEPS)
    if joblib.cpu_count() < 2:
        pytest.skip("one core holds one batch")
    wanted = columns(extractor, batch)
    with extractor.holding(Syntax.of(list(srldb.read(SAMPLE))[:3], "gold")):
        assert columns(extractor, batch) == wanted


def test_a_failed_query_leaves_nothing_for_the_next_batch():
    picky = Template("Picky", "path", "if(arg.form = 'Ann', error('not Ann'), arg.form)", built_in=False)
    templates, sample = [picky, built_in_templates()["DeprelPath"]], list(srldb.read(SAMPLE))[:3]
    kept, wanted = Extractor(templates), columns(Extractor(templates), sample)
    for _ in range(2):  # as the plan is made, and once it is kept
        with pytest.raises(SrldbError, match="not Ann"):
            columns(kept, sentences_of(SLEEPS))
        assert columns(kept, sample) == wanted
