"""Downloading a recipe's data from a local mirror."""

import socket
import time
from pathlib import Path

import pytest
from sample_recipe import archive_of
from web_server import Answer

from srldb import SrldbError
from srldb._util import download
from srldb._util.progress import silent

fetching = pytest.importorskip("srldb.recipes.fetching", reason="The extra train is missing", exc_type=ImportError)

FILE = "/o/corpus/c0ffee/XX/xx-dev.conllu"
LIST = "/o/spans/c0ffee/docs/dev.txt"
DOCUMENT = "/o/spans/c0ffee/data/ewt/web/00/d7.xml.gold_skel"
ARCHIVE = "/o/lexicon/archive/c0ffee.tar.gz"
CACHED = {FILE: FILE, LIST: LIST, DOCUMENT: DOCUMENT, ARCHIVE: "/o/lexicon/c0ffee/archive.tar.gz"}


@pytest.fixture
def fetch(recipe, tmp_path, monkeypatch):
    monkeypatch.setattr(time, "sleep", lambda seconds: None)  # between attempts
    return lambda: fetching.fetch(recipe.items, tmp_path / "scratch", silent)


def test_only_the_listed_files_are_fetched_and_only_once(fetch, mirror, capfd):
    assert all(copy.id == item.id for item, copy in fetch().items())
    assert len(mirror.asked) == len(set(mirror.asked)) == 2 + 2 + 8 + 1  # the absent document is not asked for
    fetch()
    assert len(mirror.asked) == 13 and capfd.readouterr().err == ""


@pytest.mark.parametrize("path", CACHED)
def test_a_file_that_was_damaged_in_the_cache_is_fetched_again(fetch, mirror, path):
    fetch()
    cached = Path("cache" + CACHED[path])
    cached.write_bytes(cached.read_bytes()[:-40])
    mirror.asked.clear()
    fetch()
    assert cached.read_bytes() == mirror.files[path] and len(mirror.asked) <= 2


@pytest.mark.parametrize("path", CACHED)
def test_a_download_that_fails_its_check_is_refused_and_not_kept(fetch, mirror, path):
    mirror.files[path] = b"<html>Please log in</html>"
    with pytest.raises(SrldbError, match="is not the published data"):
        fetch()
    assert not Path("cache" + CACHED[path]).exists()


def test_an_archive_with_other_content_is_refused(fetch, mirror):
    mirror.files[ARCHIVE] = archive_of("corpus")
    with pytest.raises(SrldbError, match=r"frames of o/lexicon is not the published data: its git id is"):
        fetch()


@pytest.mark.parametrize("fault", [Answer(status=429), Answer(status=503), Answer(b"1", headers={"Content-Length": 9})])
def test_a_passing_fault_is_retried(fetch, mirror, fault):
    mirror.faults[DOCUMENT] = [fault, fault]
    fetch()
    assert mirror.asked.count(DOCUMENT) == 3


def test_a_failure_names_the_address_and_the_next_attempt_goes_on_from_there(fetch, mirror):
    mirror.faults[DOCUMENT] = [Answer(status=404)]
    with pytest.raises(SrldbError, match=f"(?s){mirror.url}{DOCUMENT} cannot be fetched: .* 404 .*--from FOLDER"):
        fetch()
    mirror.asked.clear()
    fetch()
    assert mirror.asked == [DOCUMENT, ARCHIVE]


@pytest.mark.parametrize(("listens", "cause"), [(True, "did not answer in time"), (False, "cannot be reached")])
def test_a_silent_or_absent_server_is_reported_without_its_password(fetch, monkeypatch, listens, cause):
    monkeypatch.setattr(download, "TIMEOUT", 0.05)
    with socket.socket() as server:
        server.bind(("127.0.0.1", 0))
        if listens:
            server.listen()
        monkeypatch.setenv("SRLDB_MIRROR", f"http://ann:secret@127.0.0.1:{server.getsockname()[1]}")
        with pytest.raises(SrldbError, match=cause) as raised:
            fetch()
    assert "secret" not in str(raised.value)
