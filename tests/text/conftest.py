import pytest

import srldb


@pytest.fixture(scope="session")
def nlp(pipeline, annotated_file, tmp_path_factory):
    """The pipeline with the component. The file of its model is gone."""
    import spacy

    path = tmp_path_factory.mktemp("component") / "t.srlmodel"
    srldb.open(annotated_file).export_model("t", path)
    nlp = spacy.load(pipeline, exclude=["ner"])
    nlp.add_pipe("srldb", config={"model": str(path)})
    nlp("It loads the model.")
    path.unlink()
    return nlp


@pytest.fixture(scope="session")
def own_pipeline(pipeline, tmp_path_factory):
    """The folder of a pipeline called en_own, in which only punctuation ends a sentence."""
    import spacy

    nlp, folder = spacy.load(pipeline, exclude=["ner", "senter"]), tmp_path_factory.mktemp("own")
    nlp.add_pipe("sentencizer", first=True)
    nlp.meta["name"] = "own"
    nlp.to_disk(folder)
    return folder
