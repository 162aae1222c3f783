import os
import resource
import tempfile
from contextlib import contextmanager
from pathlib import Path
from queue import Queue

import numpy as np
import pycrfsuite
import pytest
from scipy import sparse

import srldb
from srldb.systems.linear.crf import chain, crfsuite
from srldb.systems.linear.options import Options

WIDTH = 12  # above 10, where the order of numbers differs from that of their strings


def chains(seed):
    random = np.random.default_rng(seed)
    lengths = random.integers(1, 12, 40)
    return (
        sparse.csr_matrix(random.random((lengths.sum(), 60)) < 0.1),
        random.integers(0, WIDTH, lengths.sum()),
        lengths,
    )


def fit(folder, **options):
    return crfsuite.fit(*chains(0), WIDTH, Options(**options), folder)


@contextmanager
def files_up_to(size):
    """Writes fail past this size, as on a full disk, and for root too."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@pytest.mark.parametrize("options", [{}, {"c1": 0.7, "c2": 0.0}])
def test_paths_and_marginals_equal_those_of_crfsuites_tagger(options, tmp_path, monkeypatch):
    monkeypatch.setattr(crfsuite, "NEAR_ZERO", 0)
    states, transitions = fit(tmp_path, **options)
    matrix, _, lengths = chains(1)
    tagger, paths, expected = pycrfsuite.Tagger(), [], []
    with tagger.open(str(tmp_path / "model.crfsuite")):
        for rows in np.split(np.arange(lengths.sum()), lengths.cumsum()[:-1]):
            paths += tagger.tag([[str(feature) for feature in matrix[row].indices] for row in rows])
            expected += [[tagger.marginal(str(label), at) for label in range(WIDTH)] for at in range(len(rows))]
    labels, marginals = chain.decode((matrix @ states).toarray(), transitions, lengths)
    assert labels.tolist() == [int(label) for label in paths]
    np.testing.assert_allclose(marginals, expected, atol=1e-6)


def test_c1_makes_weights_fewer_and_c2_makes_them_smaller(tmp_path):
    usual = fit(tmp_path)[0]
    assert fit(tmp_path, c1=1.0)[0].nnz < usual.nnz / 2
    assert fit(tmp_path, c1=1e6)[0].nnz == 0
    assert abs(fit(tmp_path, c2=10.0)[0]).sum() < abs(usual).sum() / 2


def test_iterations_are_reported_up_to_the_limit():
    reports = Queue()
    with crfsuite.training_folder(reports.put) as folder:
        fit(folder, iterations=3)
        while (iteration := reports.get(timeout=60)) < 3:
            pass
    assert iteration == 3
    assert not folder.exists()


def test_a_folder_that_fills_up_gives_a_clear_error_or_the_whole_model(tmp_path):
    whole, size = fit(tmp_path, iterations=2), (tmp_path / "model.crfsuite").stat().st_size
    refused = []
    for room in range(0, size, size // 100):
        try:
            with files_up_to(room):
                states, transitions = fit(tmp_path, iterations=2)
        except srldb.SrldbError as error:
            assert "Set TMPDIR to a writable folder with free space" in str(error)
            refused.append(room)
        else:
            assert (states != whole[0]).nnz == 0 and (transitions == whole[1]).all()
    assert max(refused) > size / 2


def test_an_unwritable_folder_gives_a_clear_error(tmp_path):
    with pytest.raises(srldb.SrldbError, match=r"written: it is missing or cut short\. Set TMPDIR"):
        fit(tmp_path / "gone", iterations=1)


def test_training_without_a_temporary_folder_says_so_and_stores_nothing(trained, cli, monkeypatch):
    # Permissions do not stop root, and tempfile would pass over a bad TMPDIR.
    Path("a-file").touch()
    monkeypatch.setattr(tempfile, "tempdir", os.fspath(Path("a-file").resolve()))
    error = cli("train", "sample-dev", "--system", "crf", "--features", "tosik-1", "--jobs", 1, status=1).err
    assert "written: Not a directory. Set TMPDIR" in error
    assert [each["model"] for each in trained.models()] == ["m"]
