"""The two promises to users: their programs keep working, and their stores and models keep opening.

Each folder comes from fixtures/make_full.py. Never write a released one anew.
"""

import gzip
import json
from pathlib import Path

import pytest
from fixtures import observe

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("fixtures/*/surface.json"))
assert RELEASES
for_each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)


def broken(old, new, place=""):
    """Where `new` lacks or changes a part of `old`. It may have more keys, but no more required parameters."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old:
            if key not in new:
                yield f"{place}/{key} is gone"
            elif (key, old[key]) != ("required", True):
                yield from broken(old[key], new[key], f"{place}/{key}")
        for key in new.keys() - old.keys() if place.endswith("/parameters") else ():
            if isinstance(new[key], dict) and new[key].get("required"):
                yield f"{place}/{key} is new and required"
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for at, both in enumerate(zip(old, new, strict=True)):
            yield from broken(*both, f"{place}/{at}")
    elif type(old) is not type(new) or new != (pytest.approx(old, abs=1e-4) if isinstance(old, float) else old):
        yield f"{place} was {old!r:.200}, and is {new!r:.200}"


@pytest.mark.parametrize(
    ("new", "count"),
    [
        ({"parameters": {"a": {"required": True}}, "values": [1, 0.5]}, 0),
        ({"parameters": {"a": {"required": False}, "b": {"required": False}}, "values": [1, 0.50001], "more": 1}, 0),
        ({"parameters": {"a": {"required": True}, "b": {"required": True}}, "values": [1, 0.5]}, 1),
        ({"parameters": {}, "values": [1, 0.5]}, 1),
        ({"parameters": {"a": {"required": True}}, "values": [True, 0.6]}, 2),
        ({"parameters": {"a": {"required": True}}, "values": [1, 0.5, 2]}, 1),
    ],
)
def test_only_additions_keep_the_promise(new, count):
    assert len(list(broken({"parameters": {"a": {"required": True}}, "values": [1, 0.5]}, new))) == count


@for_each_release
def test_names_signatures_commands_and_flags_are_kept(release):
    assert list(broken(json.loads((release / "surface.json").read_text()), observe.surface())) == []


@for_each_release
@pytest.mark.parametrize("name", observe.OBSERVATIONS)
def test_its_store_and_models_give_what_they_gave(release, name, request):
    if name == "raw_text":
        request.getfixturevalue("pipeline")
    released = json.loads(gzip.decompress((release / "outputs.json.gz").read_bytes()))[name]
    now = observe.OBSERVATIONS[name](observe.unpack(release), released)
    assert list(broken(released, json.loads(json.dumps(now))))[:10] == []
