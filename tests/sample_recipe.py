"""A recipe for the language `xx`, made from the bundled sample and laid out as the English data is published."""

import io
import tarfile
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from pathlib import Path

import pytest
from small_corpora import FRAMES
from web_server import serving

import srldb
from srldb._util.git_ids import blob_id, tree_id
from srldb.recipes import recipe
from srldb.sample import SAMPLE

PARTS = {"train": range(6), "dev": range(6, 8)}  # documents, of five sentences each
FRAME_FILES = {"give.xml": FRAMES.encode(), "frameset.dtd": b"<!-- -->"}


def written(sentences, format=None):
    stream = io.StringIO()
    srldb.write(sentences, stream, format)
    return stream.getvalue().encode()


@cache
def sentences_of(document):
    sentences = enumerate(list(srldb.read(SAMPLE))[5 * document : 5 * document + 5], 1)
    return [replace(each, comments=[f"# sent_id = web-d{document}-{number:04}"]) for number, each in sentences]


def part(name):
    return [sentence for document in PARTS[name] for sentence in sentences_of(document)]


def masked(document):
    blocks = []
    for number, sentence in enumerate(sentences_of(document)):
        rows = (line.split() for line in written([sentence], "conll2012").decode().splitlines())
        place = f"google/ewt/web/00/d{document}.xml {number}"
        blocks.append("".join(f"{place} {row[2]} [WORD] {' '.join(row[4:])}\n" for row in rows if len(row) > 7))
    return "\n".join([*blocks, ""]).encode()


@cache
def repositories():
    """The files of each repository, by path."""
    spans = {f"data/ewt/web/00/d{each}.xml.gold_skel": masked(each) for each in range(8)}
    spans["docs/train.txt"] = "".join(f"web/00/d{each}.xml\n" for each in PARTS["train"]).encode()
    spans["docs/dev.txt"] = "".join(f"web/00/d{each}.xml.conllu\n" for each in [*PARTS["dev"], 99]).encode()
    return {
        "corpus": {f"XX/xx-{name}.conllu": written(part(name)) for name in PARTS},
        "spans": spans,
        "lexicon": {"README.md": b"Frames", **{f"frames/{name}": data for name, data in FRAME_FILES.items()}},
    }


def archive_of(repository):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as tar:
        for path, data in repositories()[repository].items():
            member = tarfile.TarInfo(f"{repository}-c0ffee/{path}")
            member.size = len(data)
            tar.addfile(member, io.BytesIO(data))
    return packed.getvalue()


def write_clones(folder):
    for repository, files in repositories().items():
        for path, data in files.items():
            Path(folder, repository, path).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, repository, path).write_bytes(data)
    return Path(folder)


def recipes_text():
    corpus, spans, _ = repositories().values()
    lines = [
        f'repositories.{name} = {{name = "o/{name}", commit = "c0ffee", title = "The {name}", creators = "Ann", '
        f'licence = "Licence of the {name}"}}'
        for name in repositories()
    ]
    frames = tree_id({name: blob_id(data) for name, data in FRAME_FILES.items()})
    lines.append(f"""[defaults]
        lexicon = "frames"
        frames = {{repository = "lexicon", path = "frames", id = "{frames}"}}
        treebank = {{title = "The trees", creators = "Bo", licence = "Licence of the trees", url = ""}}
        [recipes.xx]
        title = "Sample"
        example = "The baker gave the children bread."
        limits = ["It is a toy."]
        full = {{minutes = 45, epochs = 2}}
        quick = {{minutes = 5, epochs = 1, words = 150}}""")
    for name, documents in PARTS.items():
        path, listing = f"XX/xx-{name}.conllu", f"docs/{name}.txt"
        names = [f"web/00/d{each}.xml.gold_skel" for each in documents]
        digest = tree_id({each: blob_id(spans[f"data/ewt/{each}"]) for each in names})
        lines += [
            f'{name} = {{repository = "corpus", path = "{path}", id = "{blob_id(corpus[path])}"}}',
            f'{name}_spans = {{repository = "spans", path = "data/ewt", id = "{digest}", list_path = "{listing}", '
            f'list_id = "{blob_id(spans[listing])}", absent = ["web/00/d99.xml"], with_words = "{name}.gold_conll"}}',
        ]
    return "\n".join(lines)


@contextmanager
def mirroring(folder):
    """Make `xx` the only recipe, and yield the server that mirrors its repositories. The cache is `folder`/cache."""
    with serving() as server, pytest.MonkeyPatch.context() as patch:
        for repository, files in repositories().items():
            server.files |= {f"/o/{repository}/c0ffee/{path}": data for path, data in files.items()}
        server.files["/o/lexicon/archive/c0ffee.tar.gz"] = archive_of("lexicon")
        (folder / "recipes.toml").write_text(recipes_text())
        patch.setattr(recipe, "RECIPES", folder / "recipes.toml")
        patch.setenv("SRLDB_MIRROR", server.url)
        patch.setenv("SRLDB_CACHE", str(folder / "cache"))
        patch.setenv("no_proxy", "*")
        yield server
