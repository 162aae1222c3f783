"""train."""

from shlex import quote
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer
from typer import Option

from srldb.features.sets import Pruning
from srldb.systems.linear.options import MAX_BEAM, Options, Solver

from .common import Add, CoreLabels, Db, Jobs, Json, Layer, NoReranker, OnlyCorpus, Protocol, Seed, open_store
from .evaluate import show_run
from .printing import show, show_json
from .terminal import say

if TYPE_CHECKING:
    from srldb.api.training import Trained

_COST = "Inverse regularisation of {}. Default: set by solver and features."


def train(
    corpus: OnlyCorpus = None,
    name: Annotated[str | None, Option(help="Store the next version of this. Default: the corpus's name.")] = None,
    dev: Annotated[str | None, Option(help="Score the model on this corpus.")] = None,
    cv: Annotated[int | None, Option(min=2, help="Score by cross-validation, with this many folds.")] = None,
    features: Annotated[str | None, Option(help="The feature set. Default: the system's own.")] = None,
    add: Add = None,
    lexicon: Annotated[str | None, Option(help="A stored lexicon, for lemmas that the corpus lacks.")] = None,
    system: Annotated[str, Option(help="The kind of labeller: pipeline or crf.")] = Options.system,
    no_reranker: NoReranker = False,
    reranker: Annotated[Literal["thesis", "softmax"] | None, Option(help="Override the set's reranker.")] = None,
    pruning: Annotated[Pruning | None, Option(help="Override the set's argument pruning.")] = None,
    core_labels: CoreLabels = None,
    solver: Annotated[Solver, Option(help="logistic is the thesis's, and slower.")] = Options.solver,
    c_pi: Annotated[float | None, Option(help=_COST.format("predicate identification"))] = None,
    c_pd: Annotated[float | None, Option(help=_COST.format("predicate disambiguation"))] = None,
    c_ai: Annotated[float | None, Option(help=_COST.format("argument identification"))] = None,
    c_ac: Annotated[float | None, Option(help=_COST.format("argument classification"))] = None,
    c_reranker: Annotated[float | None, Option(help="Inverse regularisation of the reranker.")] = None,
    ai_beam: Annotated[int | None, Option(min=1, max=MAX_BEAM, help="Argument sets in the pool. Default: 4.")] = None,
    ac_beam: Annotated[int | None, Option(min=1, max=MAX_BEAM, help="Labellings of each set. Default: 4.")] = None,
    alpha: Annotated[
        float | None, Option(min=0, help="The reranker's weight against the pipeline. Default: 1.")
    ] = None,
    folds: Annotated[int, Option(min=2, help="Folds that make the reranker's examples.")] = Options.folds,
    tune: Annotated[bool, Option("--tune", help="Choose the costs, beams and alpha not given, on folds.")] = False,
    c1: Annotated[float | None, Option(min=0, help="The CRF's L1 regularisation. Default: 0.")] = None,
    c2: Annotated[float | None, Option(min=0, help="The CRF's L2 regularisation. Default: 1.")] = None,
    iterations: Annotated[
        int | None, Option(min=1, help="The CRF's most iterations. Default: 100, or no limit under a protocol.")
    ] = None,
    protocol: Protocol = None,
    seed: Seed = Options.seed,
    layer: Layer = None,
    jobs: Jobs = None,
    json: Json = False,
    db: Db = None,
) -> None:
    """Train a model, and store it as the next version of its name."""
    if no_reranker and reranker:
        raise typer.BadParameter("Choose either --reranker or --no-reranker.")
    # Another system's trainer may not know these, so they are passed only if the user changed them.
    given = {"solver": solver, "folds": folds, "seed": seed, "tune": tune}
    changed: dict[str, Any] = {key: value for key, value in given.items() if value != getattr(Options, key, False)}
    trained = open_store(db).train(
        corpus,
        name=name,
        dev=dev,
        cv=cv,
        features=features,
        add=add or (),
        lexicon=lexicon,
        layer=layer,
        jobs=jobs,
        system=system,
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
    for run in filter(None, [trained.dev_run, trained.cv_run]):
        show()
        show_run(run, labels=False)
