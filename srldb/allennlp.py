"""A stand-in for AllenNLP's predictor of semantic roles, with the same calls and the same shape of result."""

import json
import logging
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from . import Model, Predicate, Sentence, SrldbError, load_model, propbank_label, verbs_in

log = logging.getLogger(__name__)

JsonDict = dict[str, Any]


@dataclass(frozen=True)
class Predictor:
    """`spacy` is a pipeline to use in place of the model's own, as in `Model.label_texts`."""

    model: Model
    spacy: str | os.PathLike[str] | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        if isinstance(self.model, str | os.PathLike):
            raise SrldbError("Predictor takes a loaded model. For a file, use `Predictor.from_path`.")

    @classmethod
    def from_path(
        cls,
        archive_path: str | os.PathLike[str],
        predictor_name: str | None = None,
        cuda_device: int = -1,
        *,
        spacy: str | os.PathLike[str] | None = None,
        expect_sha256: str | None = None,
        **unused: object,
    ) -> "Predictor":
        """Load an exported model. AllenNLP's other arguments, such as `predictor_name`, have no effect."""
        if str(archive_path).endswith(".tar.gz"):
            raise SrldbError(
                "srldb cannot load AllenNLP's archives. Make a model with `srldb setup en`, write its file with "
                "`srldb model export en -o en.srlmodel`, and give that path."
            )
        if cuda_device not in (-1, None):
            log.warning("srldb labels on the CPU, so cuda_device=%s has no effect.", cuda_device)
        if unused:
            log.warning("These arguments have no effect in srldb: %s.", ", ".join(unused))
        return cls(load_model(archive_path, expect_sha256=expect_sha256), spacy=spacy)

    def predict(self, sentence: str) -> JsonDict:
        """Return the `words` of a text, and in `verbs` a frame for each verb and auxiliary."""
        return self.predict_json({"sentence": sentence})

    def predict_json(self, inputs: Mapping[str, Any]) -> JsonDict:
        return self.predict_batch_json([inputs])[0]

    def predict_batch_json(self, inputs: Iterable[Mapping[str, Any]]) -> list[JsonDict]:
        return self._results(self.model.label_texts(_texts(inputs), spacy=self.spacy, verbs_only=True))

    def predict_tokenized(self, tokenized_sentence: Sequence[str]) -> JsonDict:
        if isinstance(tokenized_sentence, str):
            raise SrldbError("Give a list of words. For a string, use `predict`.")
        return self._results([self.model.label_tokens([tokenized_sentence], spacy=self.spacy, verbs_only=True)])[0]

    @staticmethod
    def load_line(line: str) -> JsonDict:
        inputs: JsonDict = json.loads(line)
        return inputs

    @staticmethod
    def dump_line(outputs: Mapping[str, Any]) -> str:
        return json.dumps(outputs) + "\n"

    @staticmethod
    def make_srl_string(words: Sequence[str], tags: Sequence[str]) -> str:
        """Return the words with each tagged phrase in brackets, as in "[ARG0: The pilot] [V: landed] ."."""
        shown = []
        for word, tag, following in zip(words, tags, [*tags[1:], "O"], strict=False):
            opening = f"[{tag[2:]}: " if tag.startswith("B-") else ""
            closing = "]" if tag != "O" and not following.startswith("I-") else ""
            shown.append(opening + word + closing)
        return " ".join(shown)

    def _results(self, inputs: list[list[Sentence]]) -> list[JsonDict]:
        """AllenNLP labels every verb, so a second pass labels the main verbs that the model passed over."""
        missed = [each for sentences in inputs for each in sentences if _missed_verbs(each)]
        # Raw text may have a NUL, which `label_tokens` refuses.
        words = [[form.replace("\0", "\ufffd") for form in each.forms] for each in missed]
        again = iter(self.model.label_tokens(words, predicates=map(_missed_verbs, missed), spacy=self.spacy))
        return [
            self._result([_with_all_verbs(s, next(again).predicates if _missed_verbs(s) else ()) for s in sentences])
            for sentences in inputs
        ]

    def _result(self, sentences: Sequence[Sentence]) -> JsonDict:
        words, frames, start = [form for each in sentences for form in each.forms], [], 0
        for sentence in sentences:
            end = start + len(sentence)
            for predicate in sentence.predicates:
                tags = ["O"] * len(words)
                tags[start:end] = sentence.tags(predicate)
                description = self.make_srl_string(words, tags)
                frames.append({"verb": sentence.forms[predicate.token - 1], "description": description, "tags": tags})
            start = end
        return {"verbs": frames, "words": words}


def _texts(inputs: Iterable[Mapping[str, Any]]) -> list[Any]:
    if isinstance(inputs, str | Mapping) or not isinstance(inputs, Iterable):
        raise SrldbError('Give a list of inputs, such as [{"sentence": "Dogs bark."}].')
    texts = []
    for number, each in enumerate(inputs, 1):
        if not (isinstance(each, Mapping) and "sentence" in each):
            raise SrldbError(f'Input {number} must be a dictionary such as {{"sentence": "Dogs bark."}}.')
        texts.append(each["sentence"])
    return texts


def _verbs(sentence: Sentence) -> list[int]:
    return [] if sentence.fault else verbs_in(sentence)


def _missed_verbs(sentence: Sentence) -> list[int]:
    """Return the main verbs that are not predicates. Made to label a modal verb, a model invents arguments for it."""
    found, tags = {each.token for each in sentence.predicates}, sentence.layer(sentence.default_layer)
    missed = (token for token in _verbs(sentence) if token not in found)
    return [token for token in missed if {tags.upos[token - 1], tags.xpos[token - 1]}.isdisjoint(["AUX", "MD"])]


def _with_all_verbs(sentence: Sentence, more: Sequence[Predicate]) -> Sentence:
    """Return the sentence with a predicate for each verb and auxiliary, and with AllenNLP's spelling of labels."""
    arguments = {
        predicate.token: [each._replace(label=propbank_label(each.label)) for each in predicate.arguments]
        for predicate in [*sentence.predicates, *more]
    }
    return sentence.with_predicates([Predicate(token, None, arguments.get(token, ())) for token in _verbs(sentence)])
