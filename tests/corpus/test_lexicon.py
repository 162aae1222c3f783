import shutil
from pathlib import Path

import pytest
from small_corpora import SLEEPS, conll09

import srldb
from srldb.corpus.lexicon import role_label

DOZE = """<?xml version="1.0"?>
<!DOCTYPE frameset SYSTEM "frameset.dtd">
<frameset><predicate lemma="doze"><roleset id="doze.03" name="sleep lightly">
  <aliases><alias pos="n">dozing</alias></aliases>
  <roles><role n="0" descr="dozer"/><role n="m" f="loc" descr="couch"/></roles>
</roleset></predicate></frameset>"""


@pytest.fixture
def frames():
    Path("frames").mkdir()
    Path("frames/doze.xml").write_text(DOZE)
    return Path("frames")


def test_a_folder_and_its_archives_give_one_lexicon(store, frames):
    paths = [frames, frames / "doze.xml", *(shutil.make_archive("packed", kind, frames) for kind in ("zip", "gztar"))]
    imported = [store.import_lexicon(path) for path in paths]
    assert [each.lexicon for each in imported] == ["frames", "doze", "packed", "packed"]
    assert {each.fingerprint for each in imported} == {store.lexicon("frames").fingerprint}
    assert store.sql("SELECT roleset, label, long_label, description FROM roles WHERE lexicon = 'doze' ORDER BY 2") == [
        ("doze.03", "A0", "ARG0", "dozer"),
        ("doze.03", "AM-LOC", "ARGM-LOC", "couch"),
    ]


def test_a_malformed_file_is_reported_and_skipped_and_no_entity_is_fetched(cli, store, frames):
    Path("secret.txt").write_text("secret")
    (frames / "cut.xml").write_text(DOZE[:120])
    (frames / "entity.xml").write_text(
        f'<!DOCTYPE frameset [<!ENTITY e SYSTEM "{Path("secret.txt").absolute().as_uri()}">]>'
        '<frameset><predicate lemma="x"><roleset id="x.01"><alias>&e;</alias></roleset></predicate></frameset>'
    )
    finished = cli("lexicon", "import", frames, "--json")
    assert finished.json["skipped"] == ["frames/cut.xml", "frames/entity.xml"]
    assert "cut.xml" in finished.err
    assert store.sql("SELECT roleset FROM rolesets") == [("doze.03",)]


def test_an_invalid_lexicon_is_refused_and_creates_no_store(cli, store):
    Path("notes.txt").write_text("give.01")
    assert "not a folder, a frame file" in cli("lexicon", "import", "notes.txt", status=1).err
    assert "No such file" in cli("lexicon", "import", "missing", status=1).err
    assert not store.path.exists()


def test_other_content_under_a_taken_name_needs_replace(store, frames):
    store.import_lexicon(frames)
    (frames / "doze.xml").write_text(DOZE.replace("dozer", "napper"))
    with pytest.raises(srldb.SrldbError, match="--replace"):
        store.import_lexicon(frames)
    store.import_lexicon(frames, replace=True)
    assert store.sql("SELECT description FROM roles WHERE label = 'A0'") == [("napper",)]


@pytest.mark.parametrize("system", ["pipeline", "crf"])
def test_a_model_carries_the_lexicon_for_unseen_lemmas_only_where_it_is_named(store, frames, system):
    fingerprint = store.import_lexicon(frames).fingerprint
    store.import_corpus(conll09("one.txt", SLEEPS))
    store.train(lexicon="frames", system=system, jobs=1).model.save("with.srlmodel")
    plain = store.train(system=system, jobs=1).model
    store.remove_lexicon("frames")
    assert store.sql("SELECT lexicon_fingerprint FROM models ORDER BY version") == [(fingerprint,), (None,)]

    model, new = srldb.load_model("with.srlmodel"), list(srldb.read(conll09("new", SLEEPS.replace("sleep", "dozing"))))
    assert [each.label(new)[0].predicates[0].sense for each in (model, plain)] == ["doze.03", "dozing.01"]
    assert model.role("doze.03", "ARG0") == "dozer"


def test_every_spelling_of_a_role_maps_to_the_lexicon_label():
    assert set(map(role_label, ["A1", "ARG1", "R-ARG1", "arg1-tem", "PBArg_1"])) == {"A1"}
    assert set(map(role_label, ["AM-TMP", "ARGM-TMP", "argM-tmp", "PBArgM_tmp"])) == {"AM-TMP"}


def test_the_propbank_frames_cover_the_english_predicates(store, data):
    assert store.import_lexicon(data / "propbank-frames-3.1.tar.gz").lexicon == "propbank-frames-3.1"
    store.import_corpus(data / "up1/en_ewt-up-dev.conllu")
    assert store.sql("SELECT avg((sense IN (SELECT roleset FROM rolesets))::INT) FROM predicates")[0][0] > 0.98
