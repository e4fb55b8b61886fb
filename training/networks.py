"""The student, the two teachers, and the paper's CNN on top of them."""

import math
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from transformers import BertConfig, BertModel

from training.recipe import Pretrained

GPU = torch.cuda.is_available()
DEVICE = "cuda" if GPU else "cpu"
FEATURES = 300
NOTHING = -1e4  # Below any response, and within half precision.

_WIDTHS = (3, 4, 5)
_POSITIONS = 512


def mixed_precision() -> torch.autocast:
    return torch.autocast(DEVICE, torch.bfloat16, enabled=GPU)


def mean(vectors: Tensor, mask: Tensor) -> Tensor:
    return (vectors * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)


def load_bert(source: Pretrained, layers: int | None = None) -> BertModel:
    """Its first `layers`, or all of them, without dropout."""
    config = source.config()
    config.update(hidden_dropout_prob=0.0, attention_probs_dropout_prob=0.0)
    config["num_hidden_layers"] = layers or config["num_hidden_layers"]
    model = BertModel(BertConfig(**config), add_pooling_layer=False)
    model.load_state_dict({name: source.weight(name) for name in model.state_dict()})
    nn.Module.to(model, DEVICE)
    return model


def encode(model: BertModel, ids: Tensor, mask: Tensor) -> Tensor:
    """BERT's forward pass, without the checks that make the host wait for the device."""
    table, heads = model.embeddings, model.config.num_attention_heads
    places = (
        table.position_embeddings.weight[: ids.shape[1]] + table.token_type_embeddings.weight[0]
    )
    x: Tensor = table.LayerNorm(table.word_embeddings(ids) + places)
    layer: Any
    for layer in model.encoder.layer:
        maps = layer.attention.self.query, layer.attention.self.key, layer.attention.self.value
        query, key, value = (each(x).unflatten(2, (heads, -1)).transpose(1, 2) for each in maps)
        attended = F.scaled_dot_product_attention(query, key, value, mask[:, None, None])
        x = layer.attention.output(attended.transpose(1, 2).flatten(2), x)
        x = layer.output(layer.intermediate(x), x)
    return x


class CNN(nn.Module):
    """The paper's CNN, with eight outputs: the three classes, then one to five stars."""

    def __init__(self, dimensions: int) -> None:
        super().__init__()
        self.filters = nn.Linear(dimensions, sum(_WIDTHS) * 100, bias=False)
        self.filters.weight.data *= 0.5
        self.filter_bias = nn.Parameter(torch.zeros(FEATURES))
        self.head = nn.Linear(FEATURES, 8)

    def responses(self, vectors: Tensor, mask: Tensor) -> Tensor:
        """Each window's response, placed at its centre: `width // 2` tokens after its start."""
        products = self.filters(vectors * mask[..., None]).unflatten(2, (sum(_WIDTHS), -1))
        lengths, first, parts = mask.sum(1, keepdim=True).clamp(min=max(_WIDTHS)), 0, []
        for width in _WIDTHS:
            count = vectors.shape[1] - width + 1
            total = products[:, :count, first]
            for offset in range(1, width):
                total = total + products[:, offset : offset + count, first + offset]
            outside = torch.arange(count, device=vectors.device) > lengths - width
            total = total.masked_fill(outside[..., None], NOTHING)
            parts.append(F.pad(total, (0, 0, width // 2, width - 1 - width // 2), value=NOTHING))
            first += width
        return torch.cat(parts, 2)

    def classify(self, peaks: Tensor) -> Tensor:
        logits: Tensor = self.head(F.dropout(F.relu(peaks + self.filter_bias), 0.3, self.training))
        return logits.float()

    def forward(self, vectors: Tensor, mask: Tensor) -> Tensor:
        return self.classify(self.responses(vectors, mask).amax(1))


class Heads(nn.Module):
    """What follows the student's layers."""

    def __init__(self, width: int, view: int) -> None:
        super().__init__()
        self.view, self.topic, self.cnn = nn.Linear(width, view), nn.Linear(width, width), CNN(view)


class Teacher(nn.Module):
    """The first layers of Flan-T5's encoder, under the CNN. Its word embeddings stay frozen."""

    words: Tensor
    bias: Tensor

    def __init__(self, source: Pretrained, layers: int) -> None:
        super().__init__()

        def each_layer(*parts: str) -> nn.ParameterList:
            return nn.ParameterList(
                torch.cat(
                    [source.weight(f"encoder.block.{i}.layer.{part}.weight") for part in parts]
                )
                for i in range(layers)
            )

        self.qkv = each_layer(*(f"0.SelfAttention.{name}" for name in "qkv"))
        self.out = each_layer("0.SelfAttention.o")
        self.up = each_layer("1.DenseReluDense.wi_0", "1.DenseReluDense.wi_1")
        self.down = each_layer("1.DenseReluDense.wo")
        self.norm1, self.norm2 = each_layer("0.layer_norm"), each_layer("1.layer_norm")
        self.norm = nn.Parameter(source.weight("encoder.final_layer_norm.weight"))
        self.register_buffer("words", source.weight("shared.weight"))
        table = source.weight(
            "encoder.block.0.layer.0.SelfAttention.relative_attention_bias.weight"
        )
        self.register_buffer("bias", table[_distance_buckets()].permute(2, 0, 1).contiguous())
        self.cnn = CNN(len(self.norm))

    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        """Token vectors, scaled up to the size that the CNN's learning rate suits."""
        x, length = F.embedding(ids, self.words), ids.shape[1]
        bias = self.bias[None, :, :length, :length] + ~mask[:, None, None] * NOTHING
        bias = bias.bfloat16() if GPU else bias
        for i in range(len(self.qkv)):
            fused = F.linear(_normed(x, self.norm1[i]), self.qkv[i])
            by_head = torch.unflatten(fused, 2, (3, len(self.bias), -1))
            query, key, value = by_head.permute(2, 0, 3, 1, 4)
            attended = F.scaled_dot_product_attention(query, key, value, bias, scale=1.0)
            x = x + F.linear(attended.transpose(1, 2).flatten(2), self.out[i])
            gate, value = F.linear(_normed(x, self.norm2[i]), self.up[i]).chunk(2, -1)
            x = x + F.linear(F.gelu(gate, approximate="tanh") * value, self.down[i])
        return 4 * _normed(x, self.norm)


def _normed(x: Tensor, gain: Tensor) -> Tensor:
    return F.rms_norm(x, [len(gain)], gain, 1e-6)


def _distance_buckets() -> Tensor:
    """T5's 16 for each direction: 8 exact distances, and 8 that widen up to 128."""
    apart = torch.arange(_POSITIONS)[None] - torch.arange(_POSITIONS)[:, None]
    far = (8 + (torch.log(apart.abs().clamp(min=1) / 8) / math.log(16) * 8).long()).clamp(max=15)
    return (apart > 0) * 16 + torch.where(apart.abs() < 8, apart.abs(), far)
