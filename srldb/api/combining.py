"""Making one model from an encoder and a pipeline model."""

import logging
from dataclasses import replace

from .._util.errors import SrldbError
from ..formats.labels import spelling_of, spelt
from ..models.model import Model
from ..store import models
from ..store.corpora import Corpus
from ..systems.combined import Combined, CombinedOptions
from ..systems.dev_set import DevSet
from ..systems.encoder.system import Encoder
from ..systems.linear.pipeline.system import Pipeline
from ..systems.protocol import Decoding
from ..systems.spelling import in_spelling
from ..systems.training import TrainingData
from .evaluation import evaluate
from .training import Trained, store_model
from .workspace import Workspace

log = logging.getLogger(__name__)


def combine(workspace: Workspace, first: Model, second: Model, name: str, dev: Corpus) -> Trained:
    models.check_name(name)
    encoder, pipeline = (first, second) if isinstance(first.system, Encoder) else (second, first)
    if not (isinstance(encoder.system, Encoder) and isinstance(pipeline.system, Pipeline)):
        kinds = " and ".join(f"{each.reference} ({each.description.system})" for each in (first, second))
        raise SrldbError(f"Only an encoder and a pipeline model can be combined, not {kinds}.")
    if "trees" not in encoder.system.gives:
        raise SrldbError(f"{encoder.reference} learnt no trees, so its arguments have no heads to compare.")
    labels, other_labels = encoder.system.vocabulary.labels, pipeline.system.ac.labels
    shared = {spelt(each, "long") for each in labels} & {spelt(each, "long") for each in other_labels}
    if 2 * len(shared) < min(len(labels), len(other_labels)):
        raise SrldbError(
            f"{encoder.reference} has labels such as {labels[0]}, and {pipeline.reference} such as {other_labels[0]}. "
            "Train both on corpora with the same labels."
        )
    dev.require_semantics("choose the weights on")
    syntax, gold = workspace.columns(dev, dev.tree_layer())
    data = TrainingData.of(syntax, in_spelling(gold, spelling_of(labels)), seed=0)
    options = CombinedOptions(encoder.sha256, pipeline.sha256, pipeline.system.options.reranker)
    workspace.progress("Choosing the weights", 0, None)
    system = Combined(options, encoder.system, pipeline.system).tuned(DevSet.of(data), Decoding())
    log.info(
        "The pipeline's weight is %.1f where the input has a tree, and %.1f where it has none. Both were chosen on "
        "'%s', so the scores below are slightly optimistic.",
        system.options.weight,
        system.options.weight_without_tree,
        dev.name,
    )
    corpora = {
        each.fingerprint: (each, stored)
        for model in (encoder, pipeline)
        for each, stored in zip(model.description.training_corpora, workspace.corpora_of(model), strict=True)
    }
    used, revisions = zip(*corpora.values(), strict=True)
    description = encoder.description.continuing(pipeline.description)
    description = replace(description, system="combined", corpora=list(used))
    model = store_model(workspace, Model.trained(description, system), name, revisions)
    return Trained(model, evaluate(workspace, model, dev, Decoding()))
