"""Loading a pretrained encoder from the Hugging Face Hub or a folder, or rebuilding one from its configuration."""

import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import torch
import transformers
from safetensors import SafetensorError
from transformers import CONFIG_MAPPING, AutoConfig, AutoModel, AutoTokenizer, PreTrainedModel
from transformers.models.auto.modeling_auto import (
    MODEL_FOR_MASKED_LM_MAPPING_NAMES,
    MODEL_FOR_SEQ_TO_SEQ_CAUSAL_LM_MAPPING_NAMES,
)
from transformers.utils.hub import cached_file

from ...._util.errors import ModelFileError, SrldbError
from ...protocol import File
from ..subwords import Subwords

# Attention is quadratic in the window, and hardly any sentence is longer than this.
_MAX_WINDOW = 254
# No code from a model's repository is ever run, and plain attention can be exported.
_LOADING: dict[str, Any] = {"trust_remote_code": False, "attn_implementation": "eager", "dtype": torch.float32}


class Pretrained(NamedTuple):
    name: str
    revision: str | None
    encoder: PreTrainedModel
    subwords: Subwords

    @property
    def configuration(self) -> str:
        values = self.encoder.config.to_dict()
        return json.dumps({key: values[key] for key in sorted(values) if not key.startswith("_")})


def load(source: str) -> Pretrained:
    try:
        with _quietly():
            folder = Path(cached_file(source, "config.json") or source).parent
            config = AutoConfig.from_pretrained(source, trust_remote_code=False)
            _require_bert_like(config.model_type, source)
            tokenizer = AutoTokenizer.from_pretrained(source, trust_remote_code=False)
            encoder, report = AutoModel.from_pretrained(source, output_loading_info=True, **_LOADING)
    except (OSError, ValueError, RuntimeError, SafetensorError) as error:
        raise SrldbError(
            f"The encoder {source} cannot be loaded: it is neither a folder with a model nor a model that could be "
            "fetched from the Hugging Face Hub. Check its name and the network, or give --encoder a folder.\n"
            f"{str(error).strip().splitlines()[0]}"
        ) from error
    # transformers fills in what is missing with random weights, or with a tokenizer that knows no words.
    if missing := sorted(key for key in report["missing_keys"] if "pooler" not in key):
        raise SrldbError(f"The encoder {source} lacks {len(missing)} of its weights, such as {missing[0]}.")
    special = [tokenizer.cls_token_id, tokenizer.sep_token_id, tokenizer.unk_token_id]
    if None in special or not len(tokenizer.all_special_ids) < len(tokenizer) <= config.vocab_size:
        raise SrldbError(f"The encoder {source} has no tokenizer that fits it. Save the tokenizer in the same folder.")
    window = min(_MAX_WINDOW, config.max_position_embeddings - 4)  # RoBERTa's positions start at 2
    serialised = File("tokenizer.json", tokenizer.backend_tokenizer.to_str().encode())
    subwords = Subwords(serialised, special[0], special[1], special[2], window)
    if Path(source).is_dir():
        return Pretrained(folder.resolve().name, None, _without_pooler(encoder), subwords)
    return Pretrained(source, folder.name, _without_pooler(encoder), subwords)  # the cache's folder is named by commit


def untrained(configuration: str) -> PreTrainedModel:
    """Build the encoder that a model file describes."""
    try:
        values = {key: value for key, value in json.loads(configuration).items() if not key.startswith("_")}
        _require_bert_like(values["model_type"], "The model's encoder")
        return _without_pooler(AutoModel.from_config(AutoConfig.for_model(**values), **_LOADING))  # type: ignore[no-untyped-call]
    except (ValueError, LookupError, TypeError, AttributeError, RuntimeError) as error:
        raise ModelFileError(f"The model's encoder cannot be rebuilt: {error}") from error


def _require_bert_like(kind: str, name: str) -> None:
    """Allow only plain masked language models. The configuration of some others makes transformers fetch more."""
    config = CONFIG_MAPPING[kind] if kind in MODEL_FOR_MASKED_LM_MAPPING_NAMES else None
    if not config or config.sub_configs or kind in MODEL_FOR_SEQ_TO_SEQ_CAUSAL_LM_MAPPING_NAMES:
        raise SrldbError(f"{name} is a model of the type {kind}, and srldb needs an encoder like BERT.")


@contextmanager
def _quietly() -> Iterator[None]:
    """Hide transformers' report on unused weights, such as those of the pretraining task."""
    logger = logging.getLogger("transformers")
    level = logger.level
    logger.setLevel(logging.ERROR)
    transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    try:
        yield
    finally:
        logger.setLevel(level)


def _without_pooler(encoder: Any) -> PreTrainedModel:
    if hasattr(encoder, "pooler"):
        encoder.pooler = None
    model: PreTrainedModel = encoder
    return model
