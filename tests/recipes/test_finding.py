"""Finding a recipe's data in a folder, for `setup --from`."""

import gzip
import shutil
import zipfile
from pathlib import Path

import pytest
from sample_recipe import archive_of, part, repositories, write_clones, written

from srldb import SrldbError
from srldb._util.archives import unpack
from srldb._util.progress import silent
from srldb.recipes.finding import find


@pytest.fixture
def altered(recipe, mirror, tmp_path):
    """Finds the data, and returns the items that are not as published."""

    def run(folder="given"):
        copies = find(recipe, Path(folder), tmp_path / "scratch", silent)
        assert not mirror.asked
        return [item for item in recipe.items if copies[item].id != item.id]

    return run


def loose_files():
    Path("given/propbank-frames").mkdir(parents=True)
    for path in write_clones("clones").rglob("*.*"):
        folder = "given/propbank-frames" if path.parent.name == "frames" else "given"
        shutil.copy(path, folder)
    Path("given/propbank-frames/.DS_Store").write_text("x")
    Path("given/xx-dev.conllu.gz").write_bytes(gzip.compress(Path("given/xx-dev.conllu").read_bytes()))
    Path("given/xx-dev.conllu").unlink()


def tar_archives():
    Path("given").mkdir(exist_ok=True)
    for name in repositories():
        Path(f"given/{name}.tar.gz").write_bytes(archive_of(name))


def zip_archives():
    for name in repositories():
        shutil.make_archive(f"given/{name}-main", "zip", write_clones("clones"), name)


def links_to_clones():
    Path("given").mkdir()
    Path("given/clones").symlink_to(write_clones("clones").resolve())
    Path("clones/loop").symlink_to(Path("given").resolve())


@pytest.mark.parametrize(
    "arrange", [lambda: write_clones("given"), loose_files, tar_archives, zip_archives, links_to_clones]
)
def test_the_usual_layouts_are_recognised(altered, arrange, caplog):
    arrange()
    assert altered() == [] and not caplog.records


def test_one_archive_may_stand_for_the_folder(altered):
    assert altered(shutil.make_archive("all", "gztar", write_clones("clones"))) == []


@pytest.mark.parametrize(
    ("path", "field", "warning"),
    [
        ("corpus/XX/xx-train.conllu", "train", "xx-train.conllu is not XX/xx-train.conllu of o/corpus at commit c0"),
        ("spans/data/ewt/web/00/d7.xml.gold_skel", "dev_spans", "the documents of dev.txt"),
        ("lexicon/frames/give.xml", "frames", "given/lexicon/frames is not frames of o/lexicon"),
    ],
)
def test_a_changed_file_is_used_with_a_warning_unless_the_real_one_is_there_too(
    altered, recipe, caplog, path, field, warning
):
    with (write_clones("given") / path).open("a") as file:
        file.write("\n")
    assert altered() == [getattr(recipe, field)]
    assert "NOT THE PUBLISHED DATA" in caplog.text and warning in caplog.text
    tar_archives()
    assert altered() == []


def test_brackets_with_words_are_preferred_only_beside_a_corpus_that_is_not_the_published_one(altered, recipe, caplog):
    write_clones("given")
    Path("given/train.gold_conll.gz").write_bytes(gzip.compress(written(part("train"), "conll2012")))
    assert altered() == []
    Path("given/corpus/XX/xx-train.conllu").write_bytes(written(part("train")[1:]))
    assert altered() == [recipe.train, recipe.train_spans]
    assert "train.gold_conll.gz stands in for the documents of train.txt" in caplog.text


def test_every_missing_file_is_named_with_its_address(altered, mirror):
    write_clones("given")
    for path in ("corpus/XX/xx-dev.conllu", "spans/docs/dev.txt", "spans/data/ewt/web/00/d1.xml.gold_skel"):
        Path("given", path).unlink()
    shutil.rmtree("given/lexicon")
    with pytest.raises(SrldbError) as raised:
        altered()
    assert str(raised.value).replace(mirror.url, "").splitlines()[:-1] == [
        "These files are missing from given:",
        "  xx-dev.conllu: /o/corpus/c0ffee/XX/xx-dev.conllu",
        "  d1.xml.gold_skel: /o/spans/c0ffee/data/ewt/web/00/d1.xml.gold_skel",
        "  dev.txt: /o/spans/c0ffee/docs/dev.txt",
        "  the documents that it lists: each is at /o/spans/c0ffee/data/ewt/NAME.gold_skel, and all are in the large "
        "archive /o/spans/archive/c0ffee.tar.gz",
        "  the folder frames, which is in /o/lexicon/archive/c0ffee.tar.gz",
    ]


def test_a_damaged_archive_is_skipped(altered, caplog):
    tar_archives()
    Path("given/cut.tar.gz").write_bytes(archive_of("corpus")[:150])
    assert altered() == [] and "cut.tar.gz is not a complete tar or zip archive" in caplog.text


def test_a_folder_that_does_not_exist_is_reported(altered):
    with pytest.raises(SrldbError, match="needs a folder or an archive, and nowhere is neither"):
        altered("nowhere")


def test_an_archive_is_unpacked_only_inside_its_folder():
    with zipfile.ZipFile("a.zip", "w") as archive:
        for name in ("../outside", "/inside"):
            archive.writestr(name, "")
    assert unpack(Path("a.zip"), lambda member: True, Path("to")) == [Path("to/inside")]
    assert not Path("outside").exists()
