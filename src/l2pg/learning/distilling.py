"""Train a fast first stage on unlabelled rows, from a domain's own answers."""

import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from l2pg.arrays import Array
from l2pg.encoders import EncoderSpec, load_embeddings, load_encoder
from l2pg.encoders.batching import chunks_of, split_texts
from l2pg.errors import InputError
from l2pg.learning import changes
from l2pg.learning.assessment.held_out import hold_out
from l2pg.learning.calibration import fit_temperature
from l2pg.learning.cnn.gradients import Objective, Texts
from l2pg.learning.cnn.training import train
from l2pg.learning.fits import Distilled
from l2pg.learning.history import succeeding
from l2pg.learning.kinds.kind import MAX_WINDOWS
from l2pg.learning.settings import Settings
from l2pg.learning.snapshot import DEFAULT_METHOD, Snapshot
from l2pg.learning.task import fixed_order
from l2pg.models.cascade import Effort, Stage
from l2pg.models.cnn import EmbeddingCNN, random_body, random_head, unit_vectors
from l2pg.models.predictor import Predictor, unread_notices
from l2pg.progress import track

MAX_ROWS = 50_000
_TIMED_ROWS = 300


@dataclass(frozen=True)
class Outlook:
    """What to expect at one effort, from held-out rows.

    The first stage `answers` this share of the rows. The whole cascade then gives the same class
    as before to the share `agreement`, at `speed` times the speed.
    """

    answers: float
    agreement: float
    speed: float


@dataclass(frozen=True)
class DistilReport:
    """Whether the stage was `kept`, how many distinct `rows` taught it, and what to expect."""

    kept: bool
    rows: int
    efforts: dict[Effort, Outlook] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)


@dataclass(frozen=True, eq=False)
class Student:
    """A trained stage, and how it did on the `held` rows: its confidence, and where it `agrees`."""

    distilled: Distilled
    held: Array
    confidence: Array
    agrees: Array


def distil(
    snapshot: Snapshot, name: str, texts: Sequence[str], any_language: bool, device: str
) -> tuple[Snapshot, DistilReport]:
    """The snapshot is given back as it was if the stage would not pay."""
    changes.open_learner(snapshot)
    if snapshot.method != DEFAULT_METHOD:
        raise InputError(f"Only a domain of the method {DEFAULT_METHOD} can be distilled.")
    earlier, settings = changes.find_domain(snapshot, name), Settings()
    least = settings.student_rows
    saving = {"normal": settings.normal_saving, "low": settings.low_saving}
    if earlier.kind.terms == "required":
        raise InputError(
            "A fast stage cannot tell a sentence's aspects apart, so it would not pay."
        )
    domain = replace(earlier, distilled=None)
    teacher = Predictor(snapshot.cascade(domain), device)
    texts = list(set(filter(None, texts)))
    texts = [texts[row] for row in fixed_order(texts, np.zeros(len(texts), int))[:MAX_ROWS]]
    notices: list[str] = []
    if len(texts) >= least:
        texts, answers, notices = _ask(teacher, texts, any_language)
    if len(texts) < least:
        notices.append(f"It takes {least:,} distinct texts that can be read to train a stage.")
        return snapshot, DistilReport(False, len(texts), notices=notices)

    first = teacher.cascade.stages[0]
    ids = token_ids(first.encoder, texts)
    student = train_student(first, texts, ids, answers, settings)
    domain = replace(domain, distilled=student.distilled, changed=changes.today())
    domain = succeeding(earlier, domain)
    predictor = Predictor(snapshot.cascade(domain), device)
    sample, tokens = (
        [texts[row] for row in student.held[:_TIMED_ROWS]],
        np.array(list(map(len, ids))),
    )
    before, efforts, pays = _seconds(teacher, sample, "normal", any_language), {}, False
    for effort, sure in student.distilled.sure.items():
        stops = student.confidence >= sure
        speed = before / _seconds(predictor, sample, effort, any_language)
        efforts[effort] = Outlook(
            float(stops.mean()), float((student.agrees | ~stops).mean()), speed
        )
        # By tokens and not by the clock, so that the same rows always give the same store.
        pays |= bool(np.average(stops, weights=tokens[student.held]) >= saving[effort])
    kept = snapshot.with_domain(name, domain) if pays else snapshot
    return kept, DistilReport(pays, len(texts), efforts, notices)


def token_ids(encoder: EncoderSpec, texts: Sequence[str]) -> list[Array]:
    return [
        np.concatenate(windows[:MAX_WINDOWS])
        for span in chunks_of(texts)
        for windows in split_texts(load_encoder(encoder), texts[span])
    ]


def train_student(
    first: Stage, texts: list[str], ids: list[Array], answers: Array, settings: Settings
) -> Student:
    """The paper's CNN over the word embeddings of the `first` stage, taught these `answers`."""
    guesses = answers.argmax(axis=1)
    kept, held = hold_out(texts, guesses, settings)
    words, places = np.unique(np.concatenate(ids), return_inverse=True)
    table = np.pad(unit_vectors(load_embeddings(first.encoder)[words]), ((0, 1), (0, 0)))
    inputs = Texts(np.split(places, np.cumsum(list(map(len, ids)))[:-1]), table)
    seed = settings.seed_for("student")
    start = random_body(table.shape[1], seed) | random_head(answers.shape[1], seed + 1)
    objective = Objective(answers, first.classifier.present)
    weights = train(start, inputs, objective, settings.student(len(kept)), seed, kept)

    classifier = replace(
        first.classifier, model=EmbeddingCNN(weights, first.encoder), temperature=1
    )
    readings = classifier.read([ids[row] for row in held])
    temperature = fit_temperature(classifier.probabilities(readings), answers[held], 1, settings)
    chances = replace(classifier, temperature=temperature).probabilities(readings)
    confidence, agrees = chances.max(axis=1), chances.argmax(axis=1) == guesses[held]
    sure: dict[Effort, float] = {
        "normal": threshold(confidence, agrees, settings.normal_agreement),
        "low": threshold(confidence, agrees, settings.low_agreement),
    }
    return Student(Distilled(weights, temperature, sure), held, confidence, agrees)


def threshold(confidence: Array, agrees: Array, agreement: float) -> float:
    """The lowest confidence to stop at, if the share `agreement` of rows must keep their class."""
    wrong, allowed = np.sort(confidence[~agrees])[::-1], int((1 - agreement) * len(agrees))
    return min(float(np.nextafter(wrong[allowed], 2)), 1.0) if allowed < len(wrong) else 0.0


def _ask(
    teacher: Predictor, texts: list[str], any_language: bool
) -> tuple[list[str], Array, list[str]]:
    """The texts that would reach the new stage, the teacher's answers, and notices of the rest."""
    first = teacher.cascade.stages[0]
    results = track(teacher.score(texts, "normal", any_language), "Answering", len(texts))
    answers, unread = {}, Counter[str]()
    for text, scored in zip(texts, results, strict=True):
        if scored.note:
            unread[scored.note] += 1
        elif scored.stage and scored.stage.fallback == first.fallback:
            answers[text] = scored.probabilities
    return (
        list(answers),
        np.array(list(answers.values())),
        unread_notices(unread, "skipped", teacher.cascade),
    )


def _seconds(predictor: Predictor, texts: list[str], effort: Effort, any_language: bool) -> float:
    """The second of two runs, since the first also fills the table of a distilled stage."""
    for _ in range(2):
        began = time.perf_counter()
        predictor.predict(texts, effort=effort, any_language=any_language)
    return time.perf_counter() - began
