"""How fast an encoder model labels raw text, beside a BERT-base that runs once per predicate."""

import argparse
import json
import sys
import time
from dataclasses import replace
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
import torch
from common import ENGLISH, command, corpus_file, option_parser, show_conditions, show_table
from measure import measure
from transformers import BertConfig, BertModel

import srldb
from srldb.corpus.columns import Semantics, Syntax
from srldb.systems.dev_set import DevSet
from srldb.systems.encoder.training import export, network, pretrained
from srldb.systems.protocol import Decoding

BASELINE_STEP, BASELINE_BATCH = 8, 16  # the baseline is slow, so it labels only every eighth sentence
# Run in a process of its own, so that this script's torch is no part of its memory.
IN_PYTHON = """
import json, sys, time, srldb
model, texts = srldb.load_model(sys.argv[1]), open(sys.argv[2], encoding="utf-8").read().split("\\n\\n")
def seconds(call, *arguments):
    start = time.perf_counter()
    call(*arguments)
    return time.perf_counter() - start
model.label_text(texts[0])
print(json.dumps([seconds(model.label_texts, texts), [seconds(model.label_text, each) for each in texts[::10]]]))
"""


def baseline_seconds(model: srldb.Model, sentences: list[srldb.Sentence], threads: int) -> float:
    """Time an untrained BERT-base in AllenNLP's design: a copy of the sentence per verb, in batches of like length.

    Its tokenizer, its tagger for finding verbs and its decoding are left out, to its advantage.
    """
    torch.set_num_threads(threads)
    bert, lengths = BertModel(BertConfig()).eval(), []
    for each in sentences:
        verbs = sum(each.gold.upos[predicate.token - 1] in ("VERB", "AUX") for predicate in each.predicates)
        lengths += [model.system.subwords.windows(each.forms).subwords.size] * verbs
    lengths.sort()
    with torch.inference_mode():
        bert(torch.ones(2, 8, dtype=torch.int64))
        start = time.perf_counter()
        for at in range(0, len(lengths), BASELINE_BATCH):
            batch = lengths[at : at + BASELINE_BATCH]
            bert(torch.ones(len(batch), batch[-1], dtype=torch.int64))
    return time.perf_counter() - start


def speed(options: argparse.Namespace, model: srldb.Model, sentences: list[srldb.Sentence], folder: Path) -> None:
    path = folder / "text.txt"
    path.write_text("\n\n".join(each.text for each in sentences), "utf-8")
    whole = command("parse", path, "--text", "--model", options.model, "-o", folder / "o.jsonl", "--jobs", options.jobs)
    in_python = measure(sys.executable, "-c", IN_PYTHON, options.model, path)
    batch, singles = json.loads(in_python.output)
    some = sentences[::BASELINE_STEP]
    baseline = len(some) / baseline_seconds(model, some, options.jobs)
    rates = {
        "`model.label_texts`": (len(sentences) / batch, in_python.peak_bytes / 1e6),
        "`srldb parse --text`, with start-up": (len(sentences) / whole.seconds, whole.peak_bytes / 1e6),
        "BERT-base, once per verb": (baseline, None),
    }
    show_table(
        [f"{len(sentences):,} sentences of raw text", "Sentences/s", "Times the baseline", "Memory, MB"],
        [
            [name, round(rate), rate / baseline, round(memory) if memory else ""]
            for name, (rate, memory) in rates.items()
        ],
    )
    milliseconds = [1000 * median(singles), 1000 * float(np.percentile(singles, 95))]
    show_table(["One sentence", "Median, ms", "95th percentile, ms"], [["`model.label_text`", *milliseconds]])


def export_loss(model: srldb.Model, sentences: list[srldb.Sentence], checkpoint: Path) -> None:
    """Score the unrounded weights of a checkpoint in torch, and the graphs that are exported from them."""
    system = model.system
    trained = network.Network(pretrained.load(system.options.encoder).encoder, system.vocabulary, system.path_features)
    trained.load_state_dict(torch.load(checkpoint, weights_only=True)["weights"], strict=False)
    torch.set_num_threads(1)
    syntax = Syntax.of(sentences, "gold")
    dev, rows = DevSet(syntax.only_forms(), Semantics.of([each.predicates for each in sentences], syntax), False), []
    for name, graphs in {
        "torch": export.Unexported(trained),
        "ONNX": export.Exporter(trained, system.subwords.window).graphs(),
    }.items():
        rows.append([name, dev.f1(replace(system, graphs=graphs).label(dev.batch, Decoding()).semantics)])
    show_table(["Words alone, predicates given", "ArgF1"], rows)


if __name__ == "__main__":
    parser = option_parser(__doc__)
    parser.add_argument("model", type=Path, help="An exported English encoder model.")
    parser.add_argument("--checkpoint", type=Path, help="Compare torch with ONNX on this checkpoint of its training.")
    chosen = parser.parse_args()
    show_conditions(chosen)
    with TemporaryDirectory() as scratch:
        dev_sentences = list(srldb.read(corpus_file(ENGLISH["dev"], chosen.sentences, Path(scratch))))
        if chosen.checkpoint:
            export_loss(srldb.load_model(chosen.model), dev_sentences, chosen.checkpoint)
        else:
            speed(chosen, srldb.load_model(chosen.model), dev_sentences, Path(scratch))
