"""Importing a model from a file or an address, and writing its card."""

from .._util.files import PathLike
from ..display.card import model_card
from ..models import remote
from ..models.model import Model, is_address, load_model
from ..store import models
from .evaluation import list_runs
from .workspace import Workspace


def import_model(workspace: Workspace, source: PathLike, name: str | None, expect_sha256: str | None) -> Model:
    if isinstance(source, str) and is_address(source):
        # A bad name, or a store that cannot be opened, should fail before the download.
        models.check_name(remote.name_in(source) if name is None else name)
        workspace.corpora()
        model = remote.download_model(source, expect_sha256, workspace.progress)
    else:
        model = load_model(source, expect_sha256=expect_sha256)
    name = model.name if name is None else name
    models.check_name(name)
    staged = models.StagedModel.of(model)
    with workspace.database.writing(create=True) as session:
        return models.add(session, name, staged)


def card(workspace: Workspace, model: Model) -> str:
    """Return a model's card. Corpora and runs are found by content, so a model file gets those of a stored copy."""
    corpora = workspace.corpora_of(model)
    if not workspace.database.exists():
        return model_card(model, corpora, [])
    runs = list_runs(workspace, None, None, f"sha256 = '{model.sha256}'", "run", None)
    return model_card(model, corpora, runs.dicts())
