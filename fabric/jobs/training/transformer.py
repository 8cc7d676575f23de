"""A model's dimensions and the counts of its weights. Those in `data/models` ship with the app."""

from collections.abc import Mapping
from functools import cache
from types import MappingProxyType
from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from fabric.model.limits import MAX_NAME_CHARACTERS
from fabric.model.paths import DATA_DIR

_Width = Annotated[int, Field(ge=1, le=1_000_000)]
_OptionalWidth = Annotated[int, Field(ge=0, le=1_000_000)]
_Few = Annotated[int, Field(ge=0, le=4096)]


class Transformer(BaseModel):
    """A decoder. 0 means that the model has no such part, or that the size follows from the others.

    `sequence` and `global_batch` are what it is usually trained with.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    name: Annotated[str, Field(min_length=1, max_length=MAX_NAME_CHARACTERS)] = "Your model"
    """The name on the pages."""
    layers: Annotated[int, Field(ge=1, le=1024)]
    """The number of layers."""
    hidden: _Width
    """The width of the hidden state."""
    heads: Annotated[int, Field(ge=1, le=4096)]
    """The number of attention heads."""
    vocab: Annotated[int, Field(ge=1, le=10_000_000)]
    """The size of the vocabulary."""
    ffn: _OptionalWidth = 0
    """The width of a dense feed-forward layer. It is required unless every layer has experts."""
    kv_heads: _Few = 0
    """The heads for keys and values. 0 means as many as `heads`."""
    head_dim: _Few = 0
    """The width of a head. 0 means `hidden` ÷ `heads`."""
    gated: bool = True
    """Whether the feed-forward layer has a gate, and so three matrices."""
    tied: bool = False
    """Whether the input and output embeddings share their weights."""
    positions: _OptionalWidth = 0
    """The number of learned position embeddings."""
    window: Annotated[int, Field(ge=0, le=100_000_000)] = 0
    """The tokens in a sliding window of attention."""
    window_layers: _Few = 0
    """The layers that attend to `window` tokens only."""

    experts: _Few = 0
    """The routed experts of a layer."""
    experts_active: _Few = 0
    """The experts that each token is sent to."""
    expert_ffn: _OptionalWidth = 0
    """The width of an expert."""
    shared_experts: Annotated[float, Field(ge=0, le=4096)] = 0
    """The experts that every token uses, in units of a routed expert."""
    dense_layers: _Few = 0
    """The layers that have no experts."""
    max_nodes_per_token: _Few = 0
    """The most nodes that a token's experts may be on. 0 means no limit."""

    v_head_dim: _Few = 0
    """The width of a value head, where it differs from `head_dim`."""
    q_lora_rank: _OptionalWidth = 0
    """The rank of the queries in latent attention."""
    kv_lora_rank: _OptionalWidth = 0
    """The rank of the keys and values in latent attention (MLA), or 0 without it."""
    rope_dim: _Few = 0
    """The part of `head_dim` that carries the position in latent attention."""

    sequence: _Width = 4096
    """The tokens in a sequence that the model is usually trained with."""
    global_batch: _Width = 4096
    """The sequences in a step that it is usually trained with."""
    sources: tuple[str, ...] = ()
    """Where the dimensions come from."""
    note: str = ""
    """Free text."""

    @model_validator(mode="after")
    def _check_parts(self) -> Self:
        if self.experts and not (self.expert_ffn and 1 <= self.experts_active <= self.experts):
            raise ValueError("A model with experts needs expert_ffn, and experts_active from 1 to experts")
        if max(self.dense_layers, self.window_layers) > self.layers:
            raise ValueError("dense_layers and window_layers cannot exceed layers")
        if not self.ffn and self.expert_layers < self.layers:
            raise ValueError("Give ffn, the width of a dense feed-forward layer")
        if self.kv_heads > self.heads or not self.key_dim or self.rope_dim > self.key_dim:
            raise ValueError("kv_heads cannot exceed heads, heads cannot exceed hidden, nor rope_dim head_dim")
        return self

    @property
    def key_dim(self) -> int:
        return self.head_dim or self.hidden // self.heads

    @property
    def value_dim(self) -> int:
        return self.v_head_dim or self.key_dim

    @property
    def key_value_heads(self) -> int:
        return self.kv_heads or self.heads

    @property
    def expert_layers(self) -> int:
        return self.layers - self.dense_layers if self.experts else 0

    @property
    def expert_share(self) -> float:
        """The share of the layers that have experts."""
        return self.expert_layers / self.layers

    @property
    def attention_weights(self) -> int:
        queries, outputs = self.heads * self.key_dim, self.heads * self.value_dim
        if not self.kv_lora_rank:
            return self.hidden * (queries + self.key_value_heads * (self.key_dim + self.value_dim) + outputs)
        to_queries = self.q_lora_rank * (self.hidden + queries) or self.hidden * queries
        from_latent = self.kv_lora_rank * (queries - self.heads * self.rope_dim + outputs)
        return to_queries + self.hidden * (self.kv_lora_rank + self.rope_dim + outputs) + from_latent

    def feed_forward_weights(self, width: float) -> float:
        return (3 if self.gated else 2) * self.hidden * width

    @property
    def common_ffn(self) -> float:
        """The feed-forward width that every token passes through, in the mean layer."""
        return self.ffn * (1 - self.expert_share) + self.shared_experts * self.expert_ffn * self.expert_share

    @property
    def common_weights(self) -> float:
        """The weights of the mean layer, without its routed experts."""
        router = self.hidden * self.experts * self.expert_share
        return self.attention_weights + self.feed_forward_weights(self.common_ffn) + router + 2 * self.hidden

    @property
    def expert_weights(self) -> float:
        """The weights of one routed expert, in the mean layer."""
        return self.feed_forward_weights(self.expert_ffn) * self.expert_share

    @property
    def vocabulary_weights(self) -> int:
        return self.vocab * self.hidden

    def _count(self, experts: int) -> int:
        ends = self.vocabulary_weights * (1 if self.tied else 2) + (self.positions + 1) * self.hidden
        return round(self.layers * (self.common_weights + experts * self.expert_weights)) + ends

    @property
    def parameter_count(self) -> int:
        """The number of weights, without biases."""
        return self._count(self.experts)

    @property
    def active_parameter_count(self) -> int:
        return self._count(self.experts_active)

    def attended_tokens(self, sequence: int) -> float:
        """The tokens that one token attends to under a causal mask, in the mean layer."""
        window = min(self.window or sequence, sequence)
        windowed = window * (1 - window / sequence / 2)
        return (self.window_layers * windowed + (self.layers - self.window_layers) * sequence / 2) / self.layers

    def flop_per_token(self, sequence: int) -> float:
        """The FLOPs of one token, forward and backward and without recompute, as MFU counts them."""
        attention = self.attended_tokens(sequence) * self.heads * (self.key_dim + self.value_dim)
        layer = self.common_weights + self.experts_active * self.expert_weights + attention
        return 6 * (self.layers * layer + self.vocabulary_weights)


@cache
def model_catalogue() -> Mapping[str, Transformer]:
    """The models that ship with the app, by id. Dense ones come first, and each kind is in order of size."""
    models = {path.stem: Transformer.model_validate_json(path.read_bytes()) for path in DATA_DIR.glob("models/*.json")}
    return MappingProxyType(
        dict(sorted(models.items(), key=lambda item: (item[1].experts > 0, item[1].parameter_count)))
    )
