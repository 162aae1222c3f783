"""The optimiser, its learning rates, and the device that training runs on."""

import math
import os
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

import torch

from ...._util.errors import SrldbError
from .network import Network

_HEAD_RATE = 2e-3
# For the embeddings of the path features. In a small corpus, most must be learnt from a few examples.
_PATH_RATE, _SMALL_CORPUS_PATH_RATE = 4e-3, 3e-2
_LAYER_DECAY = 0.93  # each of the encoder's layers learns this much more slowly than the one above it
_WARM_UP = 0.05  # the share of the steps over which the rates rise; they then fall to zero


def default_learning_rate(width: int) -> float:
    """Return the rate for an encoder of this hidden size. A wider one diverges at a rate that suits a narrow one."""
    return round(2.2e-4 * math.pow(min(384 / width, 1), 1.5), 6)


def make_optimiser(network: Network, rate: float, *, head_share: float, is_small: bool) -> torch.optim.Optimizer:
    layers, groups = network.words.encoder.config.num_hidden_layers, defaultdict(list)
    for name, parameter in network.named_parameters():
        peak, epsilon = _HEAD_RATE * head_share, 1e-7
        if name.startswith("words.encoder."):
            layer = int(number[1]) + 1 if (number := re.search(r"\.(\d+)\.", name)) else 0
            peak = rate * _LAYER_DECAY ** (layers - layer)
        elif name == "roles.paths.weight":
            # Most features are seen only on distant words, whose tiny gradients Adam would scale up to full steps.
            peak, epsilon = (_SMALL_CORPUS_PATH_RATE if is_small else _PATH_RATE) * head_share, 2e-5
        if parameter.requires_grad:
            groups[peak, epsilon].append(parameter)
    settings = [{"params": each, "peak": peak, "eps": epsilon} for (peak, epsilon), each in groups.items()]
    return torch.optim.AdamW(settings, betas=(0.9, 0.98), weight_decay=0.01, fused=True)


def set_rates(optimiser: torch.optim.Optimizer, step: int, steps: int) -> None:
    share = min((step + 1) / (_WARM_UP * steps), (steps - step) / ((1 - _WARM_UP) * steps), 1)
    for group in optimiser.param_groups:
        group["lr"] = group["peak"] * share


def device_named(name: str) -> torch.device:
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"
    if not (match := re.fullmatch(r"cpu|mps|cuda(?::(\d{1,3}))?", name)):
        raise SrldbError(f"There is no device '{name}'. Give auto, cpu, mps, cuda or a numbered GPU such as cuda:1.")
    available = torch.backends.mps.is_available() if name == "mps" else int(match[1] or 0) < torch.cuda.device_count()
    if name != "cpu" and not available:
        raise SrldbError(
            f"torch {torch.__version__} finds no device '{name}' here. Give --device cpu, or install a build of torch "
            "for your GPU: https://pytorch.org/get-started/locally/"
        )
    return torch.device(name)


@contextmanager
def repeatable(threads: int) -> Iterator[None]:
    """Make torch deterministic, and afterwards restore the settings of the program that called srldb."""
    os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")  # without it, cuBLAS is not deterministic
    # oneDNN keeps a plan for each shape of batch. A thousand of them fragment the heap, and double the memory in use.
    for cache in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
        os.environ.setdefault(cache, "16")
    threads_before, was_deterministic = torch.get_num_threads(), torch.are_deterministic_algorithms_enabled()
    was_filling = torch.utils.deterministic.fill_uninitialized_memory  # type: ignore[attr-defined]
    torch.set_num_threads(threads)
    torch.use_deterministic_algorithms(True, warn_only=True)
    torch.utils.deterministic.fill_uninitialized_memory = False  # type: ignore[attr-defined]
    try:
        with torch.random.fork_rng(devices=[]):
            yield
    finally:
        torch.set_num_threads(threads_before)
        torch.use_deterministic_algorithms(was_deterministic)
        torch.utils.deterministic.fill_uninitialized_memory = was_filling  # type: ignore[attr-defined]
