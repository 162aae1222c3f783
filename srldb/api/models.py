"""The model registry."""

import json
from pathlib import Path
from typing import Any

from ..exceptions import NoStoreError, UnknownNameError
from ..files import PathLike
from ..store import models
from ..store.models import StagedModel
from ..systems.model import Model, load_model
from .corpora import Corpora

# name (its newest version), name:3, name@alias, the path of an exported model, or a loaded one.
Reference = PathLike | Model


class Models(Corpora):
    def model(self, reference: Reference, *, expect_sha256: str | None = None) -> Model:
        """Load a model. A stored name wins over a file of the same name; ./name is always the file."""
        if isinstance(reference, Model):
            return reference.expect(expect_sha256)
        if isinstance(reference, str) and not models.is_path(reference):
            try:
                with self._database.reading() as session:
                    version = models.resolve(session, reference)
                    blob = models.read(session, version)
                return models.load(blob, version).expect(expect_sha256)
            except (UnknownNameError, NoStoreError):
                if not Path(reference).is_file():
                    raise
        return load_model(reference, expect_sha256=expect_sha256)

    def models(self) -> list[dict[str, Any]]:
        """The rows of the `models` view."""
        rows = self.sql("FROM models ORDER BY model, version").dicts()
        return [row | {key: json.loads(row[key]) for key in ("parameters", "libraries")} for row in rows]

    def describe_model(self, reference: Reference, *, expect_sha256: str | None = None) -> dict[str, Any]:
        """A model's lineage, with what the registry knows of it if it is stored."""
        model = self.model(reference, expect_sha256=expect_sha256)
        return model.as_dict() | self._registry_row(model)

    def _registry_row(self, model: Model) -> dict[str, Any]:
        """Empty for a model from a file or from another store, whose name and version may be taken here."""
        stored = self.models() if model.version else []
        key = model.name, model.version, model.sha256
        return next((row for row in stored if (row["model"], row["version"], row["sha256"]) == key), {})

    def alias_model(self, reference: str, alias: str) -> str:
        """Point name@alias at a version, and return that as name:N."""
        with self._database.writing() as session:
            return str(models.set_alias(session, reference, alias))

    def remove_alias(self, name: str, alias: str) -> str:
        with self._database.writing() as session:
            return str(models.remove_alias(session, name, alias))

    def export_model(
        self, reference: Reference, path: PathLike, *, expect_sha256: str | None = None, force: bool = False
    ) -> Model:
        model = self.model(reference, expect_sha256=expect_sha256)
        model.save(self.checked_output(path, force=force))
        return model

    def import_model(self, path: PathLike, name: str | None = None, *, expect_sha256: str | None = None) -> Model:
        """Store an exported model as the next version of `name`, by default the file's stem."""
        model = load_model(path, expect_sha256=expect_sha256)
        name = model.name if name is None else name
        models.check_name(name)
        staged = StagedModel.of(model)
        with self._database.writing(create=True) as session:
            return models.add(session, name, staged)

    def remove_model(self, reference: str, *, force: bool = False) -> str:
        """Remove one version, and return it as name:N. With `force`, its runs and aliases go with it."""
        with self._database.writing() as session:
            return str(models.remove(session, reference, force=force))
