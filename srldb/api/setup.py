"""`setup` makes a stored model for raw text from a recipe. Each step is skipped if the store has its result."""

import logging
import shlex
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from .._util.extras import require_extra
from ..corpus.sentence import NO_LAYER, Sentence
from ..models.model import Model
from ..models.provenance import Provenance
from ..parallel.workers import job_count
from ..recipes.recipe import Recipe, Training, recipe_for
from ..store import lexicons, models, query
from ..store.corpora import Corpus
from ..store.runs import HEADLINE
from ..systems.encoder.options import EncoderOptions
from ..systems.protocol import Decoding
from .evaluation import evaluate, list_runs
from .training import train
from .workspace import Workspace

log = logging.getLogger(__name__)

_QUICK_LIMIT = "It was trained with --quick, so it is less accurate than the model of a full setup."


@dataclass(frozen=True)
class SetupOptions:
    quick: bool
    encoder: str | None
    epochs: int | None
    device: str | None
    jobs: int | None

    def command(self, language: str) -> str:
        """Return the command with the options that shape the model. A model holds no path, so it has no --from."""
        words = ["srldb", "setup", language, *["--quick"] * self.quick]
        if self.encoder:
            words += ["--encoder", Path(self.encoder).resolve().name if Path(self.encoder).is_dir() else self.encoder]
        return shlex.join([*words, "--epochs", str(self.epochs)] if self.epochs else words)


@dataclass(frozen=True)
class SetUp:
    """The result of `setup`."""

    model: Model
    provenance: Provenance
    trained: bool  # false if an earlier setup had stored the model
    train: str  # the names of the two corpora and the lexicon
    dev: str
    lexicon: str
    run: dict[str, Any]  # the row of the `runs` view for the dev corpus, from words alone
    example: list[Sentence]

    def as_dict(self) -> dict[str, Any]:
        model = {"name": self.model.name, "version": self.model.version, "sha256": self.model.sha256}
        scores = {key: self.run[key] for key in HEADLINE}
        return model | {
            "trained": self.trained,
            "train": self.train,
            "dev": self.dev,
            "lexicon": self.lexicon,
            "provenance": asdict(self.provenance),
            "run": self.run["run"],
            "scores": scores,
            "example": [each.to_dict() for each in self.example],
        }


def set_up(workspace: Workspace, language: str, name: str, folder: Path | None, options: SetupOptions) -> SetUp:
    recipe = recipe_for(language)
    _check(workspace, name, options)
    from .setup_data import part_of, store_data, without_data_warnings  # it needs pooch, from the extra

    training = recipe.quick if options.quick else recipe.full
    _announce(recipe, training, options)
    data = store_data(workspace, recipe, folder)
    corpus = part_of(workspace, data.train, training.words)
    limits = [*recipe.limits, *[_QUICK_LIMIT] * options.quick]
    provenance = Provenance(recipe.sources, limits, data.altered, options.command(language))
    with workspace.database.reading() as session:
        lexicon = lexicons.get(session, data.lexicon)

    model = finished = _finished_model(workspace, name, corpus, lexicon.fingerprint, provenance)
    if not model:
        settings = {"encoder": options.encoder or training.encoder, "epochs": options.epochs or training.epochs}
        with without_data_warnings(published=not data.altered):
            model = train(
                workspace,
                [corpus],
                name,
                settings | {"system": "encoder", "device": options.device},
                dev=data.dev,
                cv=None,
                lexicon=lexicon,
                parent=None,
                layer=None,
                jobs=options.jobs,
                provenance=provenance,
            ).model
    run, example = _run_from_words(workspace, model, data.dev, options.jobs), model.label_text(recipe.example)
    return SetUp(model, provenance, not finished, corpus.name, data.dev.name, data.lexicon, run, example)


def _check(workspace: Workspace, name: str, options: SetupOptions) -> None:
    """Fail now for anything that would otherwise fail after the downloads and imports."""
    for extra in ("train", "encoder"):
        require_extra(extra, "srldb setup")
    models.check_name(name)
    job_count(options.jobs)
    EncoderOptions(epochs=options.epochs)
    workspace.corpora()
    if options.device:
        from ..systems.encoder.training.optimisation import device_named

        device_named(options.device)


def _announce(recipe: Recipe, training: Training, options: SetupOptions) -> None:
    notes = [f"Setting up {recipe.title} takes about {training.minutes} minutes on two CPU cores."]
    if options.encoder or options.epochs:
        notes.append("That is for the usual encoder and number of epochs, which you have changed.")
    elif not options.quick:
        notes.append(f"With --quick, a rougher model takes about {recipe.quick.minutes} minutes.")
    log.info("%s If it is stopped, the same command resumes it.", " ".join(notes))
    listed = (f"  {each.title}, by {each.creators}\n    {each.licence}\n    {each.url}" for each in recipe.sources)
    log.info("It uses this data, under these licences:\n%s", "\n".join(listed))


def _finished_model(
    workspace: Workspace, name: str, corpus: Corpus, lexicon_fingerprint: str, provenance: Provenance
) -> Model | None:
    """Return the version of `name` that the same setup stored earlier, if there is one."""
    sql = """SELECT version, corpus_fingerprint = ? AND lexicon_fingerprint = ? AND system = 'encoder' AS same_data
        FROM models WHERE model = ? ORDER BY version DESC"""
    with workspace.database.reading() as session:
        rows = query.run(session, sql, [corpus.fingerprint, lexicon_fingerprint, name])
    for model in (workspace.model(f"{name}:{row.version}") for row in rows if row.same_data):
        if model.description.provenance == provenance:
            log.info("This setup has already made %s, so nothing is trained.", model.reference)
            return model
    if rows:
        log.warning(
            "The store has another model called '%s'. It is kept as %s:%d with its aliases, but the name alone will "
            "mean the new version. To avoid that, stop now and give --name.",
            name,
            name,
            rows[0].version,
        )
    return None


def _run_from_words(workspace: Workspace, model: Model, dev: Corpus, jobs: int | None) -> dict[str, Any]:
    """Return the run that scores the model from words alone, with predicates found, making it if needed."""
    where = f"layer = '{NO_LAYER}' AND predicates = 'find' AND NOT gold_senses AND NOT oracle"

    def stored() -> list[dict[str, Any]]:
        return list_runs(workspace, model.reference, dev.name, where, "run", 1).dicts()

    if not stored():
        evaluate(workspace, model, dev, Decoding(threads=jobs), predicates="find", layer=NO_LAYER)
    return stored()[0]
