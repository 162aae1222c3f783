"""Fitting an encoder system: from a pretrained encoder or an earlier model, to the calibrated best epoch."""

import hashlib
import logging
from dataclasses import replace

import numpy as np
import torch

from ....corpus.batch import Batch
from ....corpus.columns import Semantics, Syntax
from ....parallel.workers import Workers
from ...calibration import fit_calibration, log_odds
from ...dev_set import DevSet, marks_heads
from ...protocol import Decoding
from ...training import Epoch, Resources, TrainingData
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
_PARENT_RATE = 0.25  # a model that is already trained goes on at this share of the usual learning rates


def fit(
    options: EncoderOptions,
    device_name: str,
    resources: Resources,
    parent: Encoder | None,
    data: TrainingData,
    dev_data: TrainingData,
    workers: Workers,
) -> tuple[Encoder, list[Epoch]]:
    device, threads = device_named(device_name), workers.executor.size
    syntax, gold = data.compacted()
    dev, decoding = DevSet.of(dev_data, has_heads=marks_heads(syntax, gold)), Decoding(threads=threads)
    with repeatable(threads):
        torch.manual_seed(options.seed % 2**64)
        workers.report("Loading the encoder", 0, 1)
        system, network = _start(options, resources, parent, data, syntax, gold)
        exporter, options = Exporter(network), system.options
        assert options.epochs and options.learning_rate
        log.info("%sTraining %s on %s.", workers.prefix, options.encoder, _place(device, threads))
        optimiser = make_optimiser(network.to(device), options.learning_rate, head_share=_PARENT_RATE if parent else 1)
        # The folder is that of this command. The name tells folds and revisions of the encoder apart.
        name = hashlib.sha256(data.sentences.tobytes() + repr(options).encode()).hexdigest()[:16]
        state = Loop(
            network,
            optimiser,
            Examples(syntax, gold, system.vocabulary, system.subwords),
            system.path_features,
            Checkpoint(resources.checkpoints / f"{name}.pt", network, optimiser),
            exporter.graphs,
            lambda graphs: dev.f1(replace(system, graphs=graphs).label(dev.batch, decoding).semantics),
            workers,
        ).run(options.epochs, options.seed, score_first=parent is not None)
    assert state.best
    return calibrate(replace(system, graphs=state.best), dev, decoding), state.epochs


def _place(device: torch.device, threads: int) -> str:
    return f"the CPU, with {threads} thread{'s' * (threads > 1)}" if device.type == "cpu" else str(device)


def _start(
    options: EncoderOptions,
    resources: Resources,
    parent: Encoder | None,
    data: TrainingData,
    syntax: Syntax,
    gold: Semantics,
) -> tuple[Encoder, Network]:
    """Return the system with everything but its graphs, and the network with its starting weights."""
    if parent:
        encoder = pretrained.untrained(parent.configuration)
        source = pretrained.Pretrained(parent.options.encoder or "", parent.options.revision, encoder, parent.subwords)
    else:
        source = pretrained.load(options.encoder or default_encoder(resources.language))
    values = vocabulary.collect(syntax, gold, data.lexicon, parent.vocabulary if parent else None)
    features = parent.path_features if parent else PathFeatures.for_corpus(len(syntax))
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
    return Encoder(options, language, *parts, Graphs({}), [], []), network


def calibrate(system: Encoder, dev: DevSet, decoding: Decoding) -> Encoder:
    """Fit the probabilities to the dev set, with every other part of it labelled from words alone."""
    senses, parts = [], []
    for number, (start, batch) in enumerate(parts_of(dev.batch)):
        analysis = system.analyse(Batch(batch.syntax.only_forms(), batch.predicates) if number % 2 else batch, decoding)
        senses.append(analysis.sense_evidence)
        parts.append(system.arguments(analysis, decoding).shifted(start))
    found = Semantics.concatenate(parts)
    assert found.probability is not None
    return replace(
        system,
        sense_calibration=fit_calibration(
            [*map(np.concatenate, zip(*senses, strict=True))], found.sense == dev.gold.sense
        ),
        argument_calibration=fit_calibration([log_odds(found.probability)], dev.is_correct(found)),
    )
