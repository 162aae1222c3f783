"""Fitting an encoder system: from a pretrained encoder or an earlier model, to the calibrated best epoch."""

import hashlib
import logging
from dataclasses import replace

import numpy as np
import torch

from ....corpus.batch import Batch
from ....corpus.columns import Semantics, Syntax
from ....corpus.heads import head_of
from ....corpus.sentence import Layer
from ....parallel.workers import Workers
from ...calibration import fit_calibration, log_odds
from ...dev_set import DevSet, marks_heads
from ...protocol import Decoding
from ...training import Epoch, Resources, TrainingData
from ..arguments import SMALL_CORPUS_THRESHOLD, THRESHOLD
from ..graphs import Graphs
from ..options import EncoderOptions, default_encoder
from ..path_features import PathFeatures
from ..system import Encoder, parts_of
from . import pretrained, vocabulary
from .checkpoints import Checkpoint
from .examples import Examples
from .export import Exporter, load_weights
from .loop import Loop
from .network import Network
from .optimisation import default_learning_rate, device_named, make_optimiser, repeatable
from .splitting import learn_splitter

log = logging.getLogger(__name__)

# By default the epochs add up to about this many words, within these bounds.
_WORDS, _MIN_EPOCHS, _MAX_EPOCHS = 1_400_000, 3, 20
_SMALL_CORPUS = 150_000  # words; on fewer, a new model relies more on the path features
_PARENT_RATE = 0.25  # a model that is already trained goes on at this share of the usual learning rates
_MIN_HELD_OUT = 20  # with fewer held-out sentences, their scores are too noisy to choose an epoch by
_MIN_CALIBRATION = 500  # with fewer arguments in the dev set, the parent's calibration is kept


def fit(
    options: EncoderOptions,
    device_name: str,
    resources: Resources,
    parent: Encoder | None,
    data: TrainingData,
    dev_data: TrainingData,
    workers: Workers,
    *,
    is_held_out: bool,
) -> tuple[Encoder, list[Epoch]]:
    """`is_held_out` says that `dev_data` was taken from the training corpus."""
    device, threads = device_named(device_name), workers.executor.size
    (syntax, gold), decoding = data.compacted(), Decoding(threads=threads)
    if parent and "trees" in parent.gives and not marks_heads(syntax, gold):
        gold = _on_heads(parent, syntax, gold, decoding)
    dev = DevSet.of(dev_data, has_heads=marks_heads(syntax, gold))
    is_small = not parent and syntax.has_trees and len(syntax) < _SMALL_CORPUS
    with repeatable(threads):
        torch.manual_seed(options.seed % 2**64)
        workers.report("Loading the encoder", 0, 1)
        system, network = _start(options, resources, parent, data, syntax, gold, is_small=is_small)
        exporter, options = Exporter(network, system.subwords.window), system.options
        assert options.epochs and options.learning_rate
        log.info("%sTraining %s on %s.", workers.prefix, options.encoder, _place(device, threads))
        head_share = _PARENT_RATE if parent else 1
        optimiser = make_optimiser(network.to(device), options.learning_rate, head_share=head_share, is_small=is_small)
        if is_held_out and len(dev.syntax.lengths) < _MIN_HELD_OUT:
            earliest = options.epochs
        else:
            earliest = 0 if parent and parent.gives == system.gives and not is_held_out else 1
        # The folder is that of this command. The name tells folds and revisions of the encoder apart.
        name = hashlib.sha256(data.sentences.tobytes() + repr(options).encode()).hexdigest()[:16]
        state = Loop(
            network,
            optimiser,
            Examples(syntax, gold, data.is_predicate, system.vocabulary, system.subwords, is_small=is_small),
            system.path_features,
            Checkpoint(resources.checkpoints / f"{name}.pt", network, optimiser),
            exporter.graphs,
            lambda graphs: _score(replace(system, graphs=graphs), dev, decoding),
            earliest,
            workers,
        ).run(options.epochs, options.seed, score_first=parent is not None)
    assert state.best
    system = replace(system, graphs=state.best)
    if parent and len(dev.gold.label) < _MIN_CALIBRATION:
        calibration = parent.sense_calibration, parent.argument_calibration
    else:
        calibration = _calibration(system, dev, decoding)
    return replace(system, sense_calibration=calibration[0], argument_calibration=calibration[1]), state.epochs


def _on_heads(parent: Encoder, syntax: Syntax, gold: Semantics, decoding: Decoding) -> Semantics:
    """Move each label from the first word of its span to the span's head in the parent's own tree."""
    parsed = parent.label(Batch(syntax, np.arange(0)), decoding).syntax
    assert parsed and gold.span is not None
    heads, deprels = parsed.words["head"].to_pylist(), parsed.words["deprel"].to_pylist()
    words = []
    for sentence, (first, last) in zip(syntax.sentence[gold.argument], gold.span.tolist(), strict=True):
        start, end = syntax.starts[sentence : sentence + 2]
        tree = Layer.empty(0)._replace(head=heads[start:end], deprel=deprels[start:end])
        words.append(start + head_of((first, last), tree) - 1)
    return replace(gold, argument=np.array(words, np.int64))


def _score(system: Encoder, dev: DevSet, decoding: Decoding) -> float:
    labelling = system.label(dev.batch, decoding)
    return dev.f1(dev.comparable(labelling.semantics, labelling.syntax or dev.syntax))


def _place(device: torch.device, threads: int) -> str:
    return f"the CPU, with {threads} thread{'s' * (threads > 1)}" if device.type == "cpu" else str(device)


def _start(
    options: EncoderOptions,
    resources: Resources,
    parent: Encoder | None,
    data: TrainingData,
    syntax: Syntax,
    gold: Semantics,
    *,
    is_small: bool,
) -> tuple[Encoder, Network]:
    """Return the system with everything but its graphs, and the network with its starting weights."""
    if parent:
        encoder = pretrained.untrained(parent.configuration)
        source = pretrained.Pretrained(parent.options.encoder or "", parent.options.revision, encoder, parent.subwords)
    else:
        source = pretrained.load(options.encoder or default_encoder(resources.language))
    values = vocabulary.collect(syntax, gold, data.lexicon, parent.vocabulary if parent else None, resources.language)
    features = parent.path_features if parent else PathFeatures.for_corpus(len(syntax), is_small=is_small)
    network = Network(source.encoder, values, features)
    if parent:
        load_weights(network, parent.graphs)
    usual_rate = default_learning_rate(source.encoder.config.hidden_size) * (_PARENT_RATE if parent else 1)
    options = replace(
        options,
        encoder=source.name,
        revision=source.revision,
        epochs=options.epochs or min(max(round(_WORDS / len(syntax)), _MIN_EPOCHS), _MAX_EPOCHS),
        learning_rate=options.learning_rate or usual_rate,
    )
    # A corpus of corrections is usually far smaller than the one that the parent's splitter learnt from.
    if parent and resources.language in (None, parent.language):
        language, splitter = parent.language, parent.splitter
    else:
        used = (each for each, is_used in zip(resources.sentences(), data.sentences, strict=True) if is_used)
        language, splitter = resources.language, learn_splitter(used)
    parts = source.configuration, splitter, source.subwords, values, features
    threshold = parent.threshold if parent else SMALL_CORPUS_THRESHOLD if is_small else THRESHOLD
    return Encoder(options, language, *parts, Graphs({}), [], [], threshold), network


def _calibration(system: Encoder, dev: DevSet, decoding: Decoding) -> tuple[list[float], list[float]]:
    """Calibrate senses and arguments on the dev set, with every other part of it labelled from words alone."""
    senses, parts = [], []
    for number, (start, batch) in enumerate(parts_of(dev.batch)):
        analysis = system.analyse(Batch(batch.syntax.only_forms(), batch.predicates) if number % 2 else batch, decoding)
        senses.append(analysis.sense_evidence)
        parts.append(dev.comparable(system.arguments(analysis, decoding), analysis.syntax).shifted(start))
    found = Semantics.concatenate(parts)
    assert found.probability is not None
    return (
        fit_calibration([*map(np.concatenate, zip(*senses, strict=True))], found.sense == dev.gold.sense),
        fit_calibration([log_odds(found.probability)], dev.is_correct(found)),
    )
