"""The `train` command."""

from collections.abc import Sequence
from shlex import quote
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer
from typer import Argument, Option

from srldb.features.sets import Pruning
from srldb.systems.linear.options import MAX_BEAM, Options, Solver

from .common import Add, CoreLabels, Db, Jobs, Json, LayerOrNone, NoReranker, Protocol, Seed, open_store
from .evaluate import show_run
from .printing import show, show_json, show_table
from .terminal import say

if TYPE_CHECKING:
    from srldb.api.cross_validation import CrossValidation
    from srldb.api.training import Trained

_COST = "Inverse regularisation strength (C) for {}. Default: depends on the solver and the features."


def train(
    corpus: Annotated[
        list[str] | None, Argument(help="One or more stored corpora, as name or name:3. Optional if the store has one.")
    ] = None,
    name: Annotated[
        str | None,
        Option(
            help="Store the model as the next version of this name. Default: the corpus's name, or A+B for several."
        ),
    ] = None,
    dev: Annotated[str | None, Option(help="Score the model on this corpus.")] = None,
    cv: Annotated[int | None, Option(min=2, help="Score by cross-validation, with this many folds.")] = None,
    cv_by: Annotated[
        Literal["sentence", "document"] | None,
        Option(help="What the folds of --cv keep whole: each sentence, or each document. Default: sentence."),
    ] = None,
    checked_only: Annotated[
        bool,
        Option("--checked-only", help="Learn only from checked sentences, and leave out those that a model labelled."),
    ] = False,
    features: Annotated[
        str | None,
        Option(
            help="The feature set to train with. Default: lean, crf-default for a CRF, or spacy-default on a spaCy "
            "pipeline's trees."
        ),
    ] = None,
    add: Add = None,
    lexicon: Annotated[
        str | None,
        Option(help="A stored lexicon, which supplies senses for lemmas that are not in the training corpus."),
    ] = None,
    system: Annotated[str, Option(help="The kind of labeller: pipeline, crf or encoder. --from implies encoder.")] = (
        Options.system
    ),
    encoder: Annotated[
        str | None,
        Option(
            metavar="NAME|FOLDER",
            help="The pretrained encoder to fine-tune: a name on the Hugging Face Hub, or a folder. Default: a small "
            "English one if the corpus's language is en, otherwise a small multilingual one.",
        ),
    ] = None,
    epochs: Annotated[
        int | None,
        Option(min=1, help="Number of passes over the corpus for an encoder. Default: 3 to 20, more for less data."),
    ] = None,
    learning_rate: Annotated[
        float | None, Option(help="Peak learning rate of the encoder's top layer. Default: depends on its width.")
    ] = None,
    device: Annotated[
        str | None, Option(help="Where to train an encoder: cpu, cuda, cuda:N or mps. Default: a GPU if there is one.")
    ] = None,
    from_model: Annotated[
        str | None, Option("--from", metavar="REF", help="An encoder model to go on training, instead of a new one.")
    ] = None,
    no_reranker: NoReranker = False,
    reranker: Annotated[
        Literal["thesis", "softmax"] | None,
        Option(
            help="The kind of reranker: thesis scores each proposition separately, and softmax compares them. "
            "Default: from the feature set."
        ),
    ] = None,
    pruning: Annotated[
        Pruning | None,
        Option(
            help="learnt drops unlikely candidate arguments, and tight also drops unlikely propositions from the "
            "reranker's pool. Default: from the feature set."
        ),
    ] = None,
    core_labels: CoreLabels = None,
    solver: Annotated[
        Solver,
        Option(help="The solver for the linear classifiers. logistic, as in Björkelund and Hafdell (2009), is slower."),
    ] = Options.solver,
    c_pi: Annotated[float | None, Option(help=_COST.format("predicate identification"))] = None,
    c_pd: Annotated[float | None, Option(help=_COST.format("predicate disambiguation"))] = None,
    c_ai: Annotated[float | None, Option(help=_COST.format("argument identification"))] = None,
    c_ac: Annotated[float | None, Option(help=_COST.format("argument classification"))] = None,
    c_reranker: Annotated[float | None, Option(help="Inverse regularisation strength (C) for the reranker.")] = None,
    ai_beam: Annotated[
        int | None,
        Option(
            min=1,
            max=MAX_BEAM,
            help="Beam width for argument identification: the number of candidate argument sets per predicate. "
            "Default: 4.",
        ),
    ] = None,
    ac_beam: Annotated[
        int | None,
        Option(
            min=1,
            max=MAX_BEAM,
            help="Beam width for argument classification: the number of candidate labellings per argument set. "
            "Default: 4.",
        ),
    ] = None,
    alpha: Annotated[
        float | None, Option(min=0, help="Weight of the reranker's score relative to the pipeline's. Default: 1.")
    ] = None,
    folds: Annotated[
        int, Option(min=2, help="Number of folds used to generate the reranker's training examples.")
    ] = Options.folds,
    tune: Annotated[
        bool,
        Option(
            "--tune",
            help="Tune the C values, beam widths and alpha on folds of the training corpus. Options that you set are "
            "not tuned.",
        ),
    ] = False,
    c1: Annotated[float | None, Option(min=0, help="L1 regularisation coefficient of the CRF. Default: 0.")] = None,
    c2: Annotated[float | None, Option(min=0, help="L2 regularisation coefficient of the CRF. Default: 1.")] = None,
    iterations: Annotated[
        int | None,
        Option(
            min=1, help="Maximum number of L-BFGS iterations for the CRF. Default: 100, or no limit with --protocol."
        ),
    ] = None,
    protocol: Protocol = None,
    seed: Seed = Options.seed,
    layer: LayerOrNone = None,
    jobs: Jobs = None,
    json: Json = False,
    db: Db = None,
) -> None:
    """Train a model on one or more corpora, and store it as a new version, such as demo:2."""
    if no_reranker and reranker:
        raise typer.BadParameter("Choose either --reranker or --no-reranker.")
    # Another system's trainer may not accept these options, so they are passed only if the user changed them.
    given = {"system": system, "solver": solver, "folds": folds, "seed": seed, "tune": tune}
    changed: dict[str, Any] = {key: value for key, value in given.items() if value != getattr(Options, key, False)}
    trained = open_store(db).train(
        corpus or None,
        name=name,
        dev=dev,
        cv=cv,
        cv_by=cv_by,
        checked_only=checked_only,
        features=features,
        add=add or (),
        lexicon=lexicon,
        layer=layer,
        jobs=jobs,
        from_model=from_model,
        encoder=encoder,
        epochs=epochs,
        learning_rate=learning_rate,
        device=device,
        reranker="none" if no_reranker else reranker,
        pruning=pruning,
        core_labels=core_labels,
        c_pi=c_pi,
        c_pd=c_pd,
        c_ai=c_ai,
        c_ac=c_ac,
        c_reranker=c_reranker,
        ai_beam=ai_beam,
        ac_beam=ac_beam,
        alpha=alpha,
        c1=c1,
        c2=c2,
        iterations=iterations,
        protocol=protocol,
        **changed,
    )
    if json:
        show_json(trained.as_dict())
    else:
        show_trained(trained)
    if not trained.run:
        say(
            "The model has not been scored. Next time add --dev CORPUS to score it on held-out sentences, or --cv 5 "
            f"to cross-validate. To score this one: srldb eval {quote(trained.model.reference)} CORPUS"
        )


def show_trained(trained: "Trained") -> None:
    show(f"Stored {trained.model}, {len(trained.model.blob) / 1e6:.2f} MB.")
    if trained.dev_run:
        show()
        show_run(trained.dev_run, labels=False)
    for result in trained.cv:
        show()
        show_run(result.run, labels=False)
        show()
        _show_folds(result)


def _show_folds(result: "CrossValidation") -> None:
    from srldb.display.card import SCORES

    spread = result.spread
    rows: list[Sequence[object]] = [
        (str(number), scores.sentences, *(getattr(scores, name) for name in spread))
        for number, scores in result.folds.items()
    ]
    rows += [(key, None, *(each[key] for each in spread.values())) for key in ("mean", "sd", "min", "max")]
    show_table([f"fold (by {result.by})", "sentences", *(SCORES[name] for name in spread)], rows)
