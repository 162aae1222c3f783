"""The network. Each of its five modules is exported as one ONNX graph, whose inputs are those of `forward`.

Shapes are given with b sentences, n words, p predicates and a arguments. Only training passes a `mask`, for padding.
"""

import torch
from torch import Tensor, nn
from torch.nn.functional import gelu
from torch.utils.checkpoint import checkpoint
from transformers import PreTrainedModel

from ..distances import DISTANCES
from ..path_features import PathFeatures
from ..subwords import SHAPES
from ..trees import PAIR_FEATURES, SPAN_FEATURES
from ..vocabulary import TAG_COLUMNS, Vocabulary

_MIXED_LAYERS = 4
_WIDTH, _NARROW, _FEATURE_WIDTH = 192, 96, 32
_DROPOUT = 0.15
_MAX_KEPT_SUBWORDS = 1_000  # in training on a longer sentence, each window is encoded twice instead of being kept
# With these instructions, 16-bit products halve the time of training. Without them, they would slow it down.
_HAS_BFLOAT16 = bool(torch.cpu.get_capabilities().get("avx512_bf16"))
IMPOSSIBLE = -1e4  # the score of an answer that padding or position rules out


def _embedding(rows: int, width: int, deviation: float = 0.0) -> nn.Embedding:
    return nn.Embedding(rows, width, _weight=torch.randn(rows, width) * deviation)


class Words(nn.Module):
    """The pretrained encoder, and everything that is predicted for each word without knowing a predicate."""

    def __init__(self, encoder: PreTrainedModel, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.encoder, width = encoder, encoder.config.hidden_size
        embeddings = encoder.get_input_embeddings().requires_grad_(False)
        self.input_shape = _embedding(SHAPES, embeddings.get_parameter("weight").shape[1])
        self.output_shape = _embedding(SHAPES, width)
        self.mix = nn.Parameter(torch.zeros(min(_MIXED_LAYERS, encoder.config.num_hidden_layers)))
        self.norm, self.dropout = nn.LayerNorm(width), nn.Dropout(_DROPOUT)
        self.predicate = nn.Linear(width, 1)
        self.script = nn.Linear(width, len(vocabulary.lemmatizer.scripts))
        self.tags = nn.ModuleList(nn.Linear(width, len(vocabulary.tags[name])) for name in TAG_COLUMNS)
        self.head, self.dependent = nn.Linear(width, _WIDTH), nn.Linear(width, _WIDTH)
        self.arc, self.arc_length = nn.Linear(_WIDTH, _WIDTH), nn.Linear(_WIDTH, DISTANCES)

    def forward(
        self,
        subwords: Tensor,
        shapes: Tensor,
        first: Tensor,
        last: Tensor,
        distances: Tensor,
        subword_mask: Tensor | None = None,
        mask: Tensor | None = None,
    ) -> tuple[Tensor, ...]:
        """Return each word's vector (b, n, width), and its scores as a predicate and for heads, scripts and tags."""
        if subword_mask is not None and subwords.numel() > _MAX_KEPT_SUBWORDS:
            windows = zip(subwords.split(1), shapes.split(1), subword_mask.split(1), strict=True)  # type: ignore[no-untyped-call]
            mixed = torch.cat([checkpoint(self._mixed, *each, use_reentrant=False) for each in windows])
        else:
            mixed = self._mixed(subwords, shapes, subword_mask)
        states = self.dropout(self.norm(mixed[first] + mixed[last]) + self.output_shape(shapes.flatten()[first]))

        heads, dependents = self.dropout(gelu(self.head(states))), self.dropout(gelu(self.dependent(states)))
        arcs = self.arc(dependents) @ heads.transpose(1, 2) / 4
        arcs = arcs + self.arc_length(dependents).gather(2, distances.expand_as(arcs))
        if mask is not None:
            arcs = arcs.masked_fill(~mask[:, None], IMPOSSIBLE)
        tags = (each(states) for each in self.tags)
        return states, self.predicate(states)[:, :, 0], arcs.log_softmax(2), self.script(states), *tags

    def _mixed(self, subwords: Tensor, shapes: Tensor, mask: Tensor | None) -> Tensor:
        """Return a vector for each subword of the flattened windows."""
        # Word embeddings are small numbers, so the shape's is scaled down to learn at their pace.
        embedded = self.encoder.get_input_embeddings()(subwords) + 0.05 * self.input_shape(shapes)
        with torch.autocast("cpu", torch.bfloat16, enabled=self.training and _HAS_BFLOAT16):
            output = self.encoder(inputs_embeds=embedded, attention_mask=mask, output_hidden_states=True)
        layers = torch.stack(output.hidden_states[-self.mix.numel() :]).float()
        return (layers * self.mix.softmax(0)[:, None, None, None]).sum(0).flatten(0, 1)


class Relations(nn.Module):
    def __init__(self, width: int, relations: int) -> None:
        super().__init__()
        self.dependent, self.head = nn.Linear(width, _WIDTH), nn.Linear(width, _WIDTH)
        self.distance, self.output = _embedding(DISTANCES, _WIDTH, 0.3), nn.Linear(_WIDTH, max(relations, 1))

    def forward(self, states: Tensor, heads: Tensor, distances: Tensor) -> tuple[Tensor]:
        """Return each word's score for each dependency relation to its head."""
        return (self.output(gelu(self.dependent(states) + self.head(states[heads]) + self.distance(distances))),)


class Senses(nn.Module):
    def __init__(self, width: int, senses: int) -> None:
        super().__init__()
        self.context, self.sense = nn.Linear(width, _WIDTH), _embedding(senses, _WIDTH)

    def forward(self, states: Tensor, candidates: Tensor) -> tuple[Tensor]:
        """Return the scores of each predicate's candidate senses."""
        return ((self.sense(candidates) * self.context(states)[:, None]).sum(2),)


class Roles(nn.Module):
    def __init__(self, width: int, senses: int, labels: int, buckets: int) -> None:
        super().__init__()
        self.word, self.predicate = nn.Linear(width, _WIDTH + _NARROW), nn.Linear(width, _WIDTH + _NARROW)
        self.product, self.tree = nn.Linear(_NARROW, _WIDTH), nn.Linear(PAIR_FEATURES, _WIDTH)
        self.distance = _embedding(DISTANCES, _WIDTH, 0.3)
        self.sense, self.sense_projection = _embedding(senses, _FEATURE_WIDTH), nn.Linear(_FEATURE_WIDTH, _WIDTH)
        self.paths, self.path_projection = _embedding(buckets, _FEATURE_WIDTH), nn.Linear(_FEATURE_WIDTH, _WIDTH)
        self.norm, self.dropout = nn.LayerNorm(_WIDTH), nn.Dropout(_DROPOUT)
        self.lstms = nn.ModuleList(nn.LSTM(_WIDTH, _WIDTH // 2, bidirectional=True, batch_first=True) for _ in range(2))
        self.hidden, self.output = nn.Linear(_WIDTH, _WIDTH), nn.Linear(_WIDTH, labels)
        with torch.no_grad():
            self.output.bias[0] = 5  # most words are not arguments

    def forward(
        self,
        states: Tensor,
        sentences: Tensor,
        predicates: Tensor,
        senses: Tensor,
        distances: Tensor,
        tree: Tensor,
        paths: Tensor,
        mask: Tensor | None = None,
    ) -> tuple[Tensor, Tensor]:
        """Return the log probabilities of the labels (p, n, labels), and a vector for each pair (p, n, width)."""
        word = self.word(states)[sentences]
        predicate = self.predicate(states.flatten(0, 1)[sentences * states.shape[1] + predicates])[:, None]
        pairs = (
            word[:, :, :_WIDTH]
            + predicate[:, :, :_WIDTH]
            + self.product(word[:, :, _WIDTH:] * predicate[:, :, _WIDTH:])
            + self.sense_projection(self.sense(senses))[:, None]
            + self.distance(distances)
            + self.tree(tree)
            + self.path_projection((self.paths(paths) * (paths[:, :, :, None] > 0)).sum(2))
        )
        pairs = self.dropout(gelu(self.norm(pairs)))
        for lstm in self.lstms:
            pairs = pairs + self.dropout(lstm(pairs if mask is None else pairs * mask[:, :, None])[0])
        return self.output(gelu(self.hidden(pairs))).log_softmax(2), pairs


class Spans(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.word, self.head = nn.Linear(_WIDTH, _NARROW), nn.Linear(_WIDTH, 2 * _NARROW)
        self.distance, self.tree = _embedding(DISTANCES, _NARROW, 0.3), nn.Linear(SPAN_FEATURES, _NARROW)
        self.output = nn.Linear(_NARROW, 3)

    def forward(self, pairs: Tensor, owners: Tensor, heads: Tensor, distances: Tensor, tree: Tensor) -> tuple[Tensor]:
        """Return each word's score as the start and as the end of each argument's span (a, 2, n).

        Besides a score for the end itself, it has one for each word that the span then includes.
        """
        word, head = self.word(pairs)[owners], self.head(pairs.flatten(0, 1)[owners * pairs.shape[1] + heads])[:, None]
        joined = word * (1 + head[:, :, _NARROW:]) + head[:, :, :_NARROW]
        start, inside, end = self.output(gelu(joined + self.distance(distances) + self.tree(tree))).unbind(2)
        included = inside.cumsum(1)
        return (torch.stack([start + inside - included, end + included], 1),)


class Network(nn.Module):
    def __init__(self, encoder: PreTrainedModel, vocabulary: Vocabulary, features: PathFeatures) -> None:
        super().__init__()
        self.conjunctions = len(features.conjunctions)
        width, senses = encoder.config.hidden_size, len(vocabulary.senses.names) + 1
        self.words = Words(encoder, vocabulary)
        self.relations = Relations(width, len(vocabulary.deprels))
        self.senses = Senses(width, senses)
        self.roles = Roles(width, senses, len(vocabulary.labels) + 1, features.buckets)
        self.spans = Spans()
