"""Labelling reads from top to bottom: no module is called back by one that it has called."""

import sys
from itertools import groupby

import pytest

import srldb
from srldb.sample import SAMPLE


def reentries(call):
    """Each chain of srldb's modules, on the stack during the call, that begins and ends in the same module."""
    found = set()

    def watch(frame, event, _):
        if event == "call" and frame.f_globals.get("__name__", "").startswith("srldb"):
            names = []
            while frame:
                names.append(frame.f_globals.get("__name__", ""))
                frame = frame.f_back
            chain = [name for name, _ in groupby(name for name in names if name.startswith("srldb"))]
            if chain[0] in chain[1:]:
                found.add(" -> ".join(reversed(chain[: chain.index(chain[0], 1) + 1])))

    sys.setprofile(watch)
    try:
        call()
    finally:
        sys.setprofile(None)
    return sorted(found)


@pytest.mark.parametrize("system", ["pipeline", "crf"])
def test_labelling_never_reenters_a_module(trained, system):
    model = trained.model("m") if system == "pipeline" else trained.train("sample-dev", system="crf", jobs=1).model
    sentences = list(srldb.read(SAMPLE))
    assert reentries(lambda: model.label(sentences, predicates="find")) == []
    assert reentries(lambda: model.label(sentences[:1])) == []
    assert reentries(lambda: model.label(sentences[:1], verbs_only=True)) == []


def test_a_call_back_is_noticed():
    first, second = {"__name__": "srldb.first"}, {"__name__": "srldb.second"}
    exec("def call(other): other(lambda: None)", first)
    exec("def call(back): back()", second)
    assert reentries(lambda: first["call"](second["call"])) == ["srldb.first -> srldb.second -> srldb.first"]
