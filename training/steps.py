"""Tune the sentiment teacher, let both teachers label every unit, and distil the student."""

from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from safetensors.torch import save_file
from torch import Tensor, nn

from l2pg.arrays import Array
from training.networks import (
    DEVICE,
    FEATURES,
    GPU,
    NOTHING,
    Heads,
    Teacher,
    encode,
    load_bert,
    mean,
    mixed_precision,
)
from training.recipe import MOST_CLAUSES, PROMPT, STARS, Recipe
from training.units import read_rows

_BATCH_TOKENS = 16384  # Of the student.
_OUTPUTS = (slice(0, 3), slice(3, 8))  # The classes, and the stars.

torch.backends.cuda.matmul.allow_tf32 = True
torch.backends.cuda.enable_cudnn_sdp(False)  # It plans anew for every shape.


class Batch(NamedTuple):
    """Padded ids. `at` is where each token lies among all, and `rows` are the units."""

    ids: Tensor
    mask: Tensor
    at: Tensor
    rows: Tensor


class Tokens:
    """Many units' ids, end to end on the device."""

    def __init__(self, ids: Array, lengths: Array) -> None:
        self.ids, self.lengths = torch.as_tensor(ids).to(DEVICE), lengths
        self._lengths = torch.as_tensor(lengths).to(DEVICE)
        self._starts = self._lengths.cumsum(0) - self._lengths

    def take(self, chosen: Array) -> Batch:
        places = torch.arange(-(-int(self.lengths[chosen].max()) // 8) * 8, device=DEVICE)
        rows = torch.as_tensor(chosen).to(DEVICE, non_blocking=True)
        mask = places < self._lengths[rows, None]
        at = (self._starts[rows, None] + places) * mask
        return Batch(self.ids[at].long() * mask, mask, at, rows)

    def batches(self, rows: Array, tokens: int, random: np.random.Generator) -> list[Array]:
        """Of similar lengths, in a random order."""
        rows, batches = rows[np.argsort(self.lengths[rows] + random.random(len(rows)))], []
        while len(rows):
            size = max(1, tokens // (int(self.lengths[rows[-1]]) + 8))
            batches.append(rows[-size:])
            rows = rows[:-size]
        random.shuffle(batches)
        return batches


def teach(work: Path, recipe: Recipe) -> None:
    """Steps take turns between reviewers' stars and labels, each balanced by source."""
    torch.manual_seed(0)
    groups, random = defaultdict(list), np.random.default_rng(0)
    for source, text, stars, label, _ in read_rows(work):
        groups[source, stars, -1 if stars else label].append((text, stars - 1 if stars else label))
    rated = [row for (_, stars, _), rows in groups.items() if stars for row in rows[:1200]]
    labelled = [
        row
        for (source, _, label), rows in groups.items()
        if label >= 0
        for row in rows[:6000] * (4 if source == "starter" else 1)
    ]
    texts = [PROMPT + text for text, _ in rated + labelled]
    encoded = [each.ids for each in recipe.teacher.tokenizer().encode_batch(texts)]
    encoded = [ids if len(ids) <= 320 else ids[:160] + ids[-160:] for ids in encoded]
    tokens = Tokens(np.concatenate(encoded), np.array(list(map(len, encoded))))
    truth = torch.tensor([label for _, label in rated + labelled], device=DEVICE)
    turns = (
        tokens.batches(np.arange(len(rated)), 10000, random),
        tokens.batches(np.arange(len(rated), len(truth)), 5000, random),
    )
    teacher = Teacher(recipe.teacher, recipe.teacher_layers).to(DEVICE)
    by_stars = torch.tensor(STARS, device=DEVICE)

    def loss(step: int) -> Tensor:
        batches = turns[step % 2]
        ids, mask, _, rows = tokens.take(batches[step // 2 % len(batches)])
        logits, right = teacher.cnn(teacher(ids, mask), mask), truth[rows]
        classes, stars = (logits[:, part] for part in _OUTPUTS)
        if step % 2:
            return F.cross_entropy(classes, right)
        return F.cross_entropy(stars, right) + 0.3 * F.cross_entropy(classes, by_stars[right])

    body = [each for name, each in teacher.named_parameters() if not name.startswith("cnn.")]
    rates = [{"params": body, "lr": 1.5e-4}, {"params": teacher.cnn.parameters(), "lr": 5e-4}]
    _fit(rates, recipe.teacher_steps, loss)
    torch.save(teacher.state_dict(), work / "teacher.pt")


@torch.no_grad()
def label(work: Path, recipe: Recipe) -> None:
    """Each unit's logits and topic, and each token's leading components in the teacher."""
    teacher = Teacher(recipe.teacher, recipe.teacher_layers).to(DEVICE).eval()
    teacher.load_state_dict(torch.load(work / "teacher.pt"))
    for matrices in (teacher.qkv, teacher.out, teacher.up, teacher.down) if GPU else ():
        matrices.bfloat16()
    table, random = np.load(work / "units.npz"), np.random.default_rng(0)
    ours = Tokens(table["ours"], table["our_lengths"])
    theirs = Tokens(table["theirs"], table["their_lengths"])
    aligned, units = torch.as_tensor(table["aligned"]).to(DEVICE), np.arange(len(ours.lengths))

    def run(rows: Array) -> tuple[Tensor, Tensor, Batch]:
        """The teacher's logits, and its vector for each of our tokens."""
        (ids, mask, _, _), batch = theirs.take(rows), ours.take(rows)
        with mixed_precision():
            vectors = teacher(ids, mask)
            logits = teacher.cnn(vectors, mask)
        places = (aligned[batch.at].long() * batch.mask)[..., None].expand(-1, -1, vectors.shape[2])
        return logits, vectors.gather(1, places).float(), batch

    batches = theirs.batches(units, 49152, random)
    sample = torch.cat([vectors[batch.mask] for _, vectors, batch in map(run, batches[:16])])
    centre, (values, axes) = sample.mean(0), torch.linalg.eigh(torch.cov(sample.T).double())
    axes = (
        (axes / values.clamp(min=1e-9) ** 0.25).flip(1)[:, : recipe.view].float()
    )  # Half whitened.
    axes /= ((sample - centre) @ axes).std()
    logits = torch.zeros(len(units), 8, device=DEVICE)
    # In sixteenths. Padding goes to the last row.
    views = torch.zeros(len(ours.ids) + 1, recipe.view, device=DEVICE, dtype=torch.int8)
    for found, vectors, batch in map(run, batches):
        logits[batch.rows] = found
        view = ((vectors - centre) @ axes * 16).round().clamp(-127, 127).char()
        views[torch.where(batch.mask, batch.at, len(ours.ids))] = view
    model = load_bert(recipe.topic_teacher)
    topics = torch.zeros(len(units), model.config.hidden_size, device=DEVICE, dtype=torch.float16)
    for ids, mask, _, rows in map(ours.take, ours.batches(units, 65536, random)):
        with mixed_precision():
            topics[rows] = F.normalize(mean(encode(model, ids, mask).float(), mask)).half()
    torch.save((logits.cpu(), views.cpu(), topics.cpu()), work / "targets.pt")


def distil(work: Path, recipe: Recipe, million_tokens: float) -> Path:
    """One pass must give a text's and each clause's sentiment and topic, and each token's view."""
    torch.manual_seed(0)
    model = load_bert(recipe.student, recipe.layers)
    heads = Heads(model.config.hidden_size, recipe.view).to(DEVICE)
    logits, views, topics = (each.to(DEVICE) for each in torch.load(work / "targets.pt", mmap=True))
    table, random = np.load(work / "units.npz"), np.random.default_rng(0)
    clause, first = (torch.as_tensor(table[name]).to(DEVICE) for name in ("clause", "first_clause"))
    tokens, texts = Tokens(table["ours"], table["our_lengths"]), int(table["texts"])
    steps, batches = int(million_tokens * 1e6 / _BATCH_TOKENS), list[Array]()
    while len(batches) < steps:  # Every text, and a quarter of the other units.
        others = texts + np.flatnonzero(random.random(len(tokens.lengths) - texts) < 0.25)
        batches += tokens.batches(np.concatenate([np.arange(texts), others]), _BATCH_TOKENS, random)

    def apart(peaks: Tensor, means: Tensor, units: Tensor) -> Tensor:
        """How far each result is from the teachers', in sentiment at temperature 2 and in topic."""
        ours, theirs = heads.cnn.classify(peaks) / 2, logits[units] / 2
        classes, stars = (
            F.cross_entropy(ours[:, part], theirs[:, part].softmax(1), reduction="none")
            for part in _OUTPUTS
        )
        likeness = F.cosine_similarity(heads.topic(means).float(), topics[units].float())
        losses: Tensor = 4 * (classes + stars) + 8 * (1 - likeness)
        return losses

    def loss(step: int) -> Tensor:
        ids, mask, at, rows = tokens.take(batches[step])
        vectors = encode(model, ids, mask)
        view = heads.view(vectors)
        responses = heads.cnn.responses(view, mask)
        of_texts = apart(responses.amax(1), mean(vectors, mask), rows).mean()
        squares = ((view.float() - views[at] / 32) ** 2).mean(2)
        of_views: Tensor = 32 * (squares * mask).sum() / mask.sum()
        # Inside its text, each clause should give what the teachers found in it alone.
        count = min(MOST_CLAUSES, ids.shape[1] // 2)
        numbers = torch.arange(count, device=DEVICE)
        slot = torch.where(
            mask & (clause[at] >= 0) & (clause[at] < count), clause[at], count
        ).long()
        peaks = responses.new_full((len(ids), count + 1, FEATURES), NOTHING)
        peaks = peaks.scatter_reduce(1, slot[..., None].expand_as(responses), responses, "amax")
        members = (slot[:, None] == numbers[:, None]).to(vectors.dtype)
        sizes = members.sum(2, keepdim=True)
        means = members @ vectors / sizes.clamp(min=1)
        units = (first[rows, None] + numbers).clamp(max=len(logits) - 1)
        each = apart(peaks[:, :count].flatten(0, 1), means.flatten(0, 1), units.flatten())
        present = (sizes > 0).flatten()
        of_clauses: Tensor = 0.7 * (each * present).sum() / present.sum().clamp(min=len(ids))
        return of_texts + of_views + of_clauses

    rates = [{"params": model.parameters(), "lr": 3e-4}, {"params": heads.parameters(), "lr": 1e-3}]
    _fit(rates, steps, loss, decay=0.01)
    path = work / "model.safetensors"
    save_file(heads.cpu().state_dict() | _quantised(model.cpu().state_dict()), path)
    return path


def _fit(
    rates: list[dict[str, Any]], steps: int, loss: Callable[[int], Tensor], decay: float = 0.0
) -> None:
    """AdamW, with a rate that rises for a twentieth of the steps and then falls to zero."""
    optimiser = torch.optim.AdamW(rates, weight_decay=decay, betas=(0.9, 0.98), fused=GPU)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / (0.05 * steps + 1), 1 - step / steps)
    )
    parameters = [each for group in optimiser.param_groups for each in group["params"]]
    for step in range(steps):
        with mixed_precision():
            value = loss(step)
        torch.autograd.backward(value)
        nn.utils.clip_grad_norm_(parameters, 1.0)
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()


def _quantised(weights: dict[str, Tensor]) -> dict[str, Tensor]:
    """The layers' matrices and the word embeddings in int8, with a scale for each row."""
    tensors = dict(weights)
    for name, value in weights.items():
        if value.ndim == 2 and any(part in name for part in ("dense", ".self.", "word_")):
            tensors[f"{name}_scale"] = scale = value.abs().amax(1, keepdim=True) / 127
            tensors[name] = (value / scale).round().char()
    return tensors
