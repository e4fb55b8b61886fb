"""Decide which of a client's own classes are unhappy, and which happy.

The names propose and the rows confirm. Both are read by the bundled CNN, and never by a store's
domains, since a tone would outlive a lender that was forgotten.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from l2pg.arrays import Array
from l2pg.data.cells import fold, listed
from l2pg.data.labels import NEGATIVE, NEUTRAL, POSITIVE, SENTIMENT, LabelSet
from l2pg.data.language import is_foreign
from l2pg.data.own_labels import ratings_of
from l2pg.data.rows import Labelled
from l2pg.encoders import BUNDLED
from l2pg.errors import InputError, option
from l2pg.learning.cnn.steps import bundled_base
from l2pg.learning.settings import Settings
from l2pg.learning.task import fixed_order
from l2pg.models.cascade import Cascade, Stage
from l2pg.models.classifier import Classifier
from l2pg.models.cnn import CNN
from l2pg.models.predictor import Predictor

_SIGNS = {NEGATIVE: -1.0, NEUTRAL: 0.0, POSITIVE: 1.0}
_READ_CHARACTERS = 600  # Of each row. They show its leaning.


def decide_tones(
    rows: Labelled, earlier: LabelSet | None, given: str | None, settings: Settings
) -> tuple[LabelSet, list[str]]:
    """Classes keep the tones that they had in an `earlier` label set, unless others are `given`."""
    bare = LabelSet(rows.mapping.names, ratings_of(rows.mapping.names))
    if given is not None:
        label_set = _toned(bare, _parse(given, bare))
    elif earlier and earlier.names == bare.names:
        return earlier, []
    elif earlier:
        label_set = _extended(bare, earlier, settings)
    else:
        label_set = _toned(bare, _by_names(bare, settings))
        if (label_set.unhappy or label_set.happy) and not _confirmed(label_set, rows, settings):
            example = f"{bare[0]}={POSITIVE},{bare[-1]}={NEGATIVE}"
            return bare, [
                "No class is taken to be unhappy or happy, since the rows do not read as their "
                f"classes' names suggest. To say which are, give {option('tones', example)} or "
                "the like."
            ]
    tones = {"Unhappy": label_set.unhappy, "Happy": label_set.happy}
    said = " ".join(f"{tone}: {listed(names)}." for tone, names in tones.items() if names)
    remedy = "" if given is not None else f" If that is wrong, give {option('tones')}."
    return label_set, [(said or "No class is taken to be unhappy or happy.") + remedy]


def _toned(bare: LabelSet, leanings: Mapping[str, float]) -> LabelSet:
    ranked = sorted(leanings, key=leanings.__getitem__)
    unhappy, happy = (tuple(n for n in ranked if sign * leanings[n] > 0) for sign in (-1, 1))
    return replace(bare, unhappy=unhappy, happy=happy)


def _by_names(bare: LabelSet, settings: Settings) -> dict[str, float]:
    """Many subjects sound unhappy. But most of a scale has a tone, and it has two sides."""
    if bare.ratings:
        return {name: rating - bare.middle for name, rating in zip(bare, bare.ratings, strict=True)}
    leanings = _name_leanings(bare, settings)
    fewer, more = sorted(sum(sign * each > 0 for each in leanings.values()) for sign in (-1, 1))
    return leanings if 2 * (fewer + more) >= len(bare) and more <= 2 * fewer + 2 else {}


def _name_leanings(names: Sequence[str], settings: Settings) -> dict[str, float]:
    """The log odds of positive, for the names that clearly lean one way."""
    worded = [name for name in names if any(map(str.isalpha, name))]
    chances = _read([name.replace("_", " ") for name in worded])
    return {
        name: float(np.log(positive / negative))
        for name, (negative, _, positive) in zip(worded, chances, strict=True)
        if abs(positive - negative) >= settings.name_leaning
    }


def _confirmed(label_set: LabelSet, rows: Labelled, settings: Settings) -> bool:
    """Whether the unhappy rows lean lower than the happy ones. Foreign rows cannot say."""
    if not (label_set.unhappy and label_set.happy):  # The others stand in for the missing tone.
        rest = tuple(name for name in label_set if not label_set.tone(name))
        label_set = replace(
            label_set, unhappy=label_set.unhappy or rest, happy=label_set.happy or rest
        )
    signs = np.array([_SIGNS[label_set.tone(label) or NEUTRAL] for label in rows.labels])
    order, leanings = fixed_order(rows.texts, signs.astype(int)), []
    for sign in (-1, 1):
        chosen = order[signs[order] == sign][: settings.tone_rows]
        texts = [rows.texts[row][:_READ_CHARACTERS] for row in chosen]
        if not (english := [text for text in texts if not is_foreign(text)]):
            return True
        leanings.append(float((_read(english) @ list(_SIGNS.values())).mean()))
    return leanings[1] - leanings[0] >= settings.tone_gap


def _extended(bare: LabelSet, earlier: LabelSet, settings: Settings) -> LabelSet:
    """A new class joins the scale by its name, if the earlier classes were one."""
    if not (earlier.unhappy or earlier.happy):
        return bare
    new = [name for name in bare if name not in earlier]
    if bare.ratings:
        rising = 1 if earlier.order == earlier.names else -1
        named = {name: rising * each for name, each in _by_names(bare, settings).items()}
    else:
        named = _name_leanings(bare, settings)
    kept = {name: _SIGNS[earlier.tone(name) or NEUTRAL] for name in earlier}
    kept = {name: sign * (abs(named.get(name, 0)) or 1) for name, sign in kept.items()}
    return _toned(bare, kept | {name: named.get(name, 0) for name in new})


def _parse(given: str, bare: LabelSet) -> dict[str, float]:
    """Pairs such as `1=negative,0=positive`. Within a tone, they keep the order given."""
    names, leanings, waiting = {fold(name): name for name in bare}, dict[str, float](), ""
    for place, part in enumerate(filter(str.strip, given.split(","))):
        name, equals, tone = (waiting + part).rpartition("=")
        if not equals:  # A class's name may hold a comma.
            waiting += f"{part},"
            continue
        waiting, name, tone = "", name.strip(), fold(tone.strip())
        if fold(name) not in names or tone not in _SIGNS:
            raise _refusal(f"{name}={tone}", bare)
        leanings[names[fold(name)]] = _SIGNS[tone] and _SIGNS[tone] * len(given) + place
    if waiting:
        raise _refusal(waiting.rstrip(","), bare)
    return leanings


def _refusal(pair: str, bare: LabelSet) -> InputError:
    example = option("tones", f"{bare[0]}={NEGATIVE},{bare[-1]}={POSITIVE}")
    return InputError(
        f"{listed([pair])} does not give a class the tone negative, neutral or positive. The "
        f"classes are {listed(bare)}. Write them as in {example}."
    )


def _read(texts: Sequence[str]) -> Array:
    """The bundled CNN's probabilities. A text that it does not answer counts as neutral."""
    classifier = Classifier(CNN(bundled_base()), SENTIMENT, SENTIMENT.names)
    predictor = Predictor(Cascade((Stage(BUNDLED.name, BUNDLED, classifier),)))
    found = [each.probabilities for each in predictor.score(texts, any_language=True)]
    chances: Array = np.reshape(found, (len(texts), len(SENTIMENT))) + 1e-9
    return chances
