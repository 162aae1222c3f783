"""Loading a pretrained encoder from the Hugging Face Hub or a folder, or rebuilding one from its configuration."""

import json
from pathlib import Path
from typing import Any, NamedTuple

import torch
import transformers
from transformers import AutoConfig, AutoModel, AutoTokenizer, PreTrainedModel
from transformers.utils.hub import cached_file

from ...._util.errors import SrldbError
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
    transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    try:
        folder = Path(cached_file(source, "config.json") or source).parent
        config = AutoConfig.from_pretrained(source, trust_remote_code=False)
        tokenizer = AutoTokenizer.from_pretrained(source, trust_remote_code=False)
        special = [tokenizer.cls_token_id, tokenizer.sep_token_id, tokenizer.unk_token_id]
        if config.is_encoder_decoder or None in special or not tokenizer.is_fast:
            raise SrldbError(f"{source} is a {config.model_type} model, and srldb needs an encoder like BERT.")
        encoder = _without_pooler(AutoModel.from_pretrained(source, **_LOADING))
    except (OSError, ValueError) as error:
        raise SrldbError(
            f"The encoder {source} cannot be loaded: it is neither a folder with a model nor a model that could be "
            "fetched from the Hugging Face Hub. Check its name and the network, or give --encoder a folder.\n"
            f"{str(error).strip().splitlines()[0]}"
        ) from error
    window = min(_MAX_WINDOW, config.max_position_embeddings - 4)  # RoBERTa's positions start at 2
    serialised = File("tokenizer.json", tokenizer.backend_tokenizer.to_str().encode())
    subwords = Subwords(serialised, special[0], special[1], special[2], window)
    if Path(source).is_dir():
        return Pretrained(folder.resolve().name, None, encoder, subwords)
    return Pretrained(source, folder.name, encoder, subwords)  # the cache names a folder after its commit


def untrained(configuration: str) -> PreTrainedModel:
    values = {key: value for key, value in json.loads(configuration).items() if not key.startswith("_")}
    return _without_pooler(AutoModel.from_config(AutoConfig.for_model(**values), **_LOADING))  # type: ignore[no-untyped-call]


def _without_pooler(encoder: Any) -> PreTrainedModel:
    if hasattr(encoder, "pooler"):
        encoder.pooler = None
    model: PreTrainedModel = encoder
    return model
