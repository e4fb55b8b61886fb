"""The learning steps, in order: for a store, for a labelling session and for a benchmark alike."""

from dataclasses import replace
from functools import lru_cache, partial

from l2pg.data.corpus import anchor_sample
from l2pg.encoders import EncoderSpec
from l2pg.learning.assessment import held_out
from l2pg.learning.assessment.baselines import domain_alone
from l2pg.learning.assessment.held_out import Assessment, Trial
from l2pg.learning.learner import Learner
from l2pg.learning.lesson import Lesson, encode_lesson
from l2pg.learning.settings import Settings
from l2pg.learning.snapshot import DEFAULT_METHOD, Snapshot
from l2pg.parallel import map_threads


def fit(learner: Learner, snapshot: Snapshot, lesson: Lesson, device: str = "cpu") -> Snapshot:
    """Learn a new domain, or add the lesson's rows to the domain of its name."""
    return learner.learn(*ready(snapshot, lesson, device))


def ready(snapshot: Snapshot, lesson: Lesson, device: str = "cpu") -> tuple[Snapshot, Lesson]:
    """Added rows need anchors, and may bring classes that their domain must have a place for."""
    name, kind = lesson.name, lesson.kind
    if not (domain := snapshot.domains.get(name)) or domain.unlabelled:
        return snapshot.without(name), lesson
    if not (kind.own_classes or lesson.anchors):
        lesson = replace(lesson, anchors=_anchors(tuple(snapshot.encoders_for(name)), device))
    if domain.label_set.names != lesson.label_set.names:
        fits = {
            k: kind.widen(v, domain.label_set, lesson.label_set) for k, v in domain.fits.items()
        }
        domain = replace(domain, fits=fits)
    domain = replace(domain, label_set=lesson.label_set, distilled=None)
    return snapshot.with_domain(name, domain), lesson


def fit_and_assess(
    learner: Learner, snapshot: Snapshot, lesson: Lesson, settings: Settings, device: str = "cpu"
) -> tuple[Snapshot, Assessment]:
    """Beside the domain, a trial learns all but some rows, which then score and calibrate it."""
    snapshot, lesson = ready(snapshot, lesson, device)
    name, adding = lesson.name, lesson.name in snapshot.domains
    if not (split := held_out.split_lesson(lesson, adding, settings)):
        learned = learner.learn(snapshot, lesson)
        labels = sum(learned.domains[name].counts)
        return learned, Assessment({"labels": labels, "verdict": "too few rows"})

    part, threads = lesson.take(split[0]), None if learner.concurrent else 1
    learned, tried = map_threads(partial(learner.learn, snapshot), [lesson, part], threads)
    trial = Trial(tried, domain_alone(learner, tried, part), *split)
    if snapshot.method == DEFAULT_METHOD and held_out.borrowing_hurts(trial, lesson, settings):
        rejected = tried.cascade(tried.domains[name])
        learned, tried = (_on_its_own(each, name) for each in (learned, tried))
        trial = trial._replace(snapshot=tried, rejected=rejected)
    if not adding:  # Added rows are often the hard cases, and a poor sample to calibrate on.
        for encoder, temperature in held_out.temperatures(trial, lesson, settings).items():
            learned, tried = (
                _tempered(each, name, encoder, temperature) for each in (learned, tried)
            )
    return learned, held_out.assess(snapshot, trial._replace(snapshot=tried), lesson, settings)


@lru_cache(maxsize=4)
def _anchors(encoders: tuple[EncoderSpec, ...], device: str) -> Lesson:
    return encode_lesson("", *anchor_sample(), encoders, device=device).lesson


def _on_its_own(snapshot: Snapshot, name: str) -> Snapshot:
    """Its lenders stay on record, since they had a part in this choice."""
    for encoder, each in snapshot.domains[name].fits.items():
        own = replace(each, classifier=each.contribution or each.classifier)
        snapshot = snapshot.with_fit(name, encoder, own)
    return snapshot


def _tempered(snapshot: Snapshot, name: str, encoder: str, temperature: float) -> Snapshot:
    each = snapshot.domains[name].fits[encoder]
    return snapshot.with_fit(name, encoder, replace(each, temperature=temperature))
