"""Rules from names and hints alone."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from l2pg.arrays import Array
from l2pg.encoders import EncoderSpec
from l2pg.models.aspects import Aspect
from l2pg.models.background import centre_of, usual_hints
from l2pg.models.cues import Cue, stem, words_in
from l2pg.models.themes import CENTRE, Rule, Themes
from l2pg.models.topics import embed, unit
from l2pg.models.wording import words_of
from l2pg.parallel import single_threaded_blas

SCALE = 9.0  # Logits for each unit of cosine.
_WORDS = 2.0  # The weight of a name's single words, beside one for the whole name.
_RIDGE = 0.3  # The less, the more a rule discounts what its name shares with the others.
_GENERAL_RIDGE = 0.5  # The same for what it shares with these, which any review may say:
_ANYTHING = ("product", "device", "place", "experience", "company", "terrible", "excellent")
# In cosines:
_LEAST = 0.365  # what a match needs,
_LONE = 0.15  # and this much more over the number of themes, since few keep each other in check,
_DISTINCT = 0.2  # less this much for a name that is like no other,
_WORD = 0.2  # what all the words of a name are worth, one by one,
_NAME = 0.2  # what it adds that a clause holds them all,
_HINT, _USUAL = 0.5, 0.15  # and what a hint is worth: the user's, and one that is built in.
_JOINING = words_of("a about an and at by during for from in of on or s the to with")


def named_themes(
    aspects: Sequence[Aspect], space: EncoderSpec, kept: Themes | None = None
) -> Themes:
    """The `kept` themes as they are, and then those of the aspects that are new."""
    if kept is None:
        return _named(tuple(aspects), space)
    if not (new := [aspect for aspect in aspects if not kept.spelled(aspect.name)]):
        return kept
    rivals = [Aspect(rule.name, rule.hints) for rule in kept.rules if not rule.dropped]
    frame = [*new, *rivals]
    cues = _cues(frame)
    with single_threaded_blas():
        weights = _weights(frame, kept.space, kept.weights[CENTRE])
    rules = [
        Rule(aspect.name, aspect.name, aspect.hints, cues=own)
        for aspect, own in zip(new, cues, strict=False)
    ]
    return kept.extended(rules, weights[: len(new)])


def in_space(themes: Themes, space: EncoderSpec) -> Themes:
    """Themes that have no `fixed_space`, for another encoder."""
    if themes.space == space:
        return themes
    named = named_themes([Aspect(rule.name, rule.hints) for rule in themes.rules], space)
    rules = zip(themes.rules, named.rules, strict=True)
    moved = tuple(replace(old, cues=new.cues, lent=False) for old, new in rules)
    return replace(named, rules=moved, borrowed_from=themes.borrowed_from)


def no_themes(space: EncoderSpec) -> Themes:
    return Themes.empty(space, centre_of(space))


@lru_cache(maxsize=16)
def _named(aspects: tuple[Aspect, ...], space: EncoderSpec) -> Themes:
    return named_themes(aspects, space, no_themes(space))


def _weights(frame: Sequence[Aspect], space: EncoderSpec, centre: Array) -> Array:
    """The themes compete: each rule is a ridge regression that tells its name from the others."""
    sharers = _sharers(frame)
    pieces = sorted(
        {*_ANYTHING}.union(
            *(
                {each.name, *each.hints, *usual_hints(each.name), *_words(each.name)}
                for each in frame
            )
        )
    )
    points = dict(zip(pieces, unit(embed(pieces, space) - centre), strict=True))

    def meaning(aspect: Aspect) -> Array:
        words = sum(points[word] / sharers[stem(word)] ** 0.5 for word in _words(aspect.name))
        name = unit(points[aspect.name] + _WORDS * unit(np.asarray(words)))
        hints = [points[hint] for hint in (*aspect.hints, *usual_hints(aspect.name))]
        return unit(name + unit(np.sum(hints, axis=0))) if hints else name

    meanings = np.array([meaning(aspect) for aspect in frame])
    rivals = np.vstack([meanings, *(points[word] for word in _ANYTHING)])
    ridges = np.diag([_RIDGE] * len(frame) + [_GENERAL_RIDGE] * len(_ANYTHING))
    slopes = unit(np.linalg.solve(rivals @ rivals.T + ridges, rivals))[: len(frame)]
    biases = _DISTINCT * (slopes * meanings).sum(axis=1) - _LEAST - _LONE / len(frame)
    weights: Array = SCALE * np.column_stack([slopes, np.ones(len(frame)), biases])
    return weights


def _cues(frame: Sequence[Aspect]) -> list[tuple[Cue, ...]]:
    """The themes that share a word share its worth, and one that they all have is worth nothing."""
    in_names = _sharers(frame)
    in_hints = Counter(key for each in frame for key in {_key(hint) for hint in each.hints})

    claimed = {*in_hints, *(_key(aspect.name) for aspect in frame)}

    def share(sharers: int) -> float:
        return 0 if sharers == len(frame) > 1 else 1 / sharers

    def cues(aspect: Aspect) -> tuple[Cue, ...]:
        words = _words(aspect.name)
        shares = [share(in_names[stem(word)]) for word in words]
        found = [
            *((word, _WORD * part / len(words)) for word, part in zip(words, shares, strict=True)),
            (" ".join(words), _NAME * any(shares)),
            *((hint, _HINT * share(in_hints[_key(hint)])) for hint in aspect.hints),
            *((hint, _USUAL) for hint in usual_hints(aspect.name) if _key(hint) not in claimed),
        ]
        return tuple((text, round(worth, 4)) for text, worth in found if worth)

    return list(map(cues, frame))


def _words(name: str) -> list[str]:
    words = words_in(name)
    return [word for word in words if word not in _JOINING] or words or [name]


def _key(words: str) -> frozenset[str]:
    return frozenset(map(stem, _words(words)))


def _sharers(frame: Sequence[Aspect]) -> Counter[str]:
    return Counter(word for aspect in frame for word in _key(aspect.name))
