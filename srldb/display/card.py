"""The model card: a page of Markdown that tells a model's recipient what it is and how far to trust it."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from .._util.plurals import count_of
from ..corpus.rules import MAX_TOKENS
from ..models.description import CorpusUsed
from ..models.model import Model
from ..models.remote import HUB
from ..store.corpora import Corpus
from ..systems.protocol import SplitsText
from .markdown import bullets, code, link, table, text
from .run_names import conditions

Runs = Sequence[Mapping[str, Any]]

_UNKNOWN = "not recorded"
SCORES = {"pred_f1": "PredF1", "arg_f1": "ArgF1", "sem_f1": "SemF1", "span_f1": "SpanF1"}


def model_card(model: Model, corpora: Sequence[Corpus | None], runs: Runs) -> str:
    """Return the card, given the model's training corpora and its rows of the `runs` view, where a store has them."""
    blocks = [
        f"# {code(model.name)}",
        "A semantic role labeller for srldb. For each predicate of a sentence, it gives the sense and the arguments: "
        "who did what to whom.",
        table(["Property", "Value"], _properties(model, corpora)),
        "## Data and licences",
        *_data(model, corpora),
        "## Scores",
        *_scores(runs),
        "## How to use it",
        *_usage(model),
        "## Limits",
        bullets(_limits(model)),
        "## Training",
        bullets(_training(model)),
    ]
    return "\n\n".join(blocks) + "\n"


def _encoder(model: Model) -> Any:
    """Return the model's encoder system, or None. Its class is not imported, as most models do not need it."""
    system: Any = model.system
    if model.description.system == "combined":
        return system.encoder
    return system if model.description.system == "encoder" else None


def _properties(model: Model, corpora: Sequence[Corpus | None]) -> Iterator[tuple[str, str]]:
    encoder = _encoder(model)
    both = zip(model.description.training_corpora, corpora, strict=True)
    known = [used.language or (stored.language if stored else None) for used, stored in both]
    languages = [*dict.fromkeys(filter(None, known))] or [*filter(None, [encoder and encoder.language])]
    yield "System", text(model.description.system)
    yield "Language", ", ".join(map(code, languages)) or _UNKNOWN
    yield "Needs", ", ".join(sorted(model.system.needs))
    yield "Gives", ", ".join(sorted(model.system.gives - {"pool"}))
    if encoder:
        name, revision = encoder.options.encoder, encoder.options.revision
        yield "Pretrained encoder", link(name, f"{HUB}/{name}") if revision else code(name)
        yield "Its revision", code(revision) if revision else f"{_UNKNOWN}, as it was loaded from a folder"
    if model.parser:
        yield "spaCy pipeline", code(model.parser)
    yield "Size", f"{len(model.blob) / 1e6:,.2f} MB"
    yield "SHA-256", code(model.sha256)


def _corpus(used: CorpusUsed, stored: Corpus | None) -> str:
    facts = [f"{code(stored.history)}, revision {stored.revision}"] if stored else []
    if used.sentences is not None:
        unchecked = f", {used.model_labelled:,} of them labelled by a model and not checked"
        facts.append(f"{count_of(used.sentences, 'sentence')} used{unchecked if used.model_labelled else ''}")
    return "Training corpus: " + "; ".join([*facts, f"fingerprint {code(used.fingerprint)}"])


def _data(model: Model, corpora: Sequence[Corpus | None]) -> Iterator[str]:
    description, provenance = model.description, model.description.provenance
    sentences = _UNKNOWN if description.sentences is None else f"{len(description.sentences):,}"
    lexicon = description.lexicon_fingerprint
    yield bullets(
        [
            *map(_corpus, description.training_corpora, corpora),
            f"Distinct sentences learnt from: {sentences}",
            f"Lexicon: fingerprint {code(lexicon)}" if lexicon else "Lexicon: none",
        ]
    )
    if not provenance:
        yield f"The sources and licences of this data are {_UNKNOWN}."
    else:
        rows = [(link(each.title, each.url), text(each.creators), text(each.licence)) for each in provenance.sources]
        yield table(["Source", "Made by", "Licence"], rows)
        if not provenance.complete:
            yield f"The model also learnt from other data, whose sources and licences are {_UNKNOWN}."
        if provenance.altered:
            yield (
                "**Warning: some of the data was not as published.** Other files were used in place of "
                f"{', '.join(map(code, provenance.altered))}. The credits and licences above may not describe them, "
                "and the published files will give another model and other scores."
            )
    if _encoder(model):
        yield "The model contains the pretrained encoder's weights, so that encoder's licence applies too."


def _scores(runs: Runs) -> Iterator[str]:
    # A repeated evaluation is shown once. An oracle's scores are an upper bound, not a result.
    latest = {(run["corpus"], *_conditions(run)): run for run in runs if not run["oracle"]}
    if not latest:
        yield (
            f"Scores are {_UNKNOWN}. They are kept in a store, not in the model's file: run `srldb eval`, and write "
            "the card again."
        )
        return
    rows = [
        (code(corpus), text(", ".join(notes)), *("n/a" if run[key] is None else f"{run[key]:.2f}" for key in SCORES))
        for (corpus, *notes), run in latest.items()
    ]
    yield table(["Corpus", "Conditions", *SCORES.values()], rows)
    yield (
        "These are F1 scores, in percent. PredF1 is for senses, ArgF1 for the labelled heads of arguments and SemF1 "
        "for both, as in CoNLL-2009. SpanF1 is for labelled phrases, as in CoNLL-2005. Scores are slightly optimistic "
        "on a corpus that was used to choose the model's epoch or weights."
    )


def _conditions(run: Mapping[str, Any]) -> list[str]:
    """Return a run's conditions, with the defaults that a reader who does not know srldb would not assume."""
    defaults = {"gold syntax": run["layer"] == "gold", "predicates given": run["predicates"] == "given"}
    return [*(note for note, holds in defaults.items() if holds), *conditions(run)]


def _usage(model: Model) -> Iterator[str]:
    name = re.sub(r"[^\w.-]+", "-", model.name).strip(".-") or "model"  # needs no quoting
    extra = "encoder" if _encoder(model) else "spacy" if model.parser else None
    needs = f" with the extra `{extra}`" if extra else ""
    if extra == "spacy":
        needs += f", and the spaCy pipeline {code(model.parser)}"
    if _reads_text(model):
        given, call = "input.txt --text", 'label_text("...")'
    else:
        given, call = "parsed.conllu", 'label(srldb.read("parsed.conllu"))'
    yield f"Install srldb{needs}. Then, with the model in the file {code(name + '.srlmodel')}:"
    yield f"```console\n$ srldb parse {given} --model {name}.srlmodel --expect-sha256 {model.sha256}\n```"
    yield f'```python\nimport srldb\n\nmodel = srldb.load_model("{name}.srlmodel")\nsentences = model.{call}\n```'


def _reads_text(model: Model) -> bool:
    return isinstance(model.system, SplitsText) or model.parser is not None


def _limits(model: Model) -> Iterator[str]:
    description, gives = model.description, model.system.gives
    yield from map(text, description.provenance.limits if description.provenance else [])
    yield "It is less accurate on text that is unlike its training data, and it repeats that data's errors and biases."
    if "trees" in model.system.needs:
        yield "It needs tags and dependency trees in the same scheme as those of its training corpus."
        if not model.parser and description.layer == "gold":
            yield "It learnt from gold syntax, so it will be less accurate on a parser's output."
    if "predicates" not in gives:
        yield "It cannot find predicates: the input must mark them."
    if "spans" not in gives:
        yield "It labels the head of each argument. Phrases follow from the tree by rules, and were not learnt."
    if description.protocol:
        yield (
            f"It was trained under the protocol {code(description.protocol)}: on sentences with one verbal predicate, "
            "and for numbered roles only."
        )
    yield f"It labels one sentence at a time, of up to {MAX_TOKENS:,} tokens, and finds no arguments outside it."
    yield "Its file holds words of the training corpus, which matters if that corpus is private or licensed."


def _training(model: Model) -> Iterator[str]:
    provenance = model.description.provenance
    if provenance and provenance.command:
        yield f"Made by: {code(provenance.command)}"
    if model.features:
        yield f"Feature set: {code(model.features.feature_set.name)}"
    for title, values in (("Options", model.parameters), ("Libraries", model.description.libraries)):
        listed = [code(f"{name}={value}") for name, value in values.items() if value is not None]
        yield f"{title}: {', '.join(listed) or 'none'}"
