"""From a file's texts to its themes: fit on a sample, and sort the rest in a stream."""

from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, chain
from zlib import crc32

from l2pg.data.labels import NEUTRAL, LabelSet
from l2pg.data.rows import as_texts
from l2pg.encoders.batching import chunks_of
from l2pg.errors import InputError, option
from l2pg.models.aspects import Aspect, match_aspects
from l2pg.models.cascade import Effort, check_effort
from l2pg.models.mentions import Match, Opinion, find_opinions, judges_of
from l2pg.models.predictor import Predictor
from l2pg.parallel import single_threaded_blas
from l2pg.progress import track
from l2pg.reports.themes.discovery import discover
from l2pg.reports.themes.quotations import Said, clause_of, typical
from l2pg.reports.themes.theme import Remark, Theme

MAX_THEMES = 60
_SAMPLE_CHARACTERS = 1_200_000  # About 20,000 clauses.
_LONG_TEXT = 20_000  # Characters. Longer texts join the sample last, so that a few cannot fill it.
_LEAST_REVIEWS = 3  # For a theme, not counting repeats.


def find_themes(
    predictor: Predictor,
    texts: Iterable[object],
    *,
    aspects: Sequence[Aspect] = (),
    count: int | None = None,
    effort: Effort = "normal",
    any_language: bool = False,
    labels: Sequence[str | None] | None = None,
) -> list[Theme]:
    """What the texts speak of: at most `count` themes, most mentioned first.

    The default is 12, or 16 from a thousand texts. Half are chosen for their complaints, so that
    these show among any amount of praise. With `aspects`, the themes are those, in the order given,
    mentioned or not. `labels`, the class of each whole text, help to choose the quotations.
    """
    check_effort(effort)
    if count is not None and not 0 < count <= MAX_THEMES:
        raise InputError(f"{option('count')} is from 1 to {MAX_THEMES} themes, not {count}.")
    strings, positions = as_texts(texts), defaultdict[str, list[int]](list)
    wholes = dict(zip(strings, labels, strict=True)) if labels else {}
    for position, text in enumerate(strings):
        positions[text].append(position)
    survey = _Survey(predictor, effort, any_language)
    if aspects:
        survey.read(list(positions), match_aspects(aspects, predictor.device), "Finding aspects")
        names = dict(enumerate(aspect.name for aspect in aspects))
    else:
        with single_threaded_blas():
            names = survey.explore(positions, count)
    themes, taken = [], set[str]()
    for subject, name in names.items():
        said = survey.said.pop(subject, [])
        quoted = typical(name, said, wholes, taken)
        taken.update(map(clause_of, chain.from_iterable(quoted.values())))
        themes.append(_theme(name, said, quoted, positions, predictor.classes))
    return themes if aspects else sorted(themes, key=lambda theme: -len(theme.mentions))


@dataclass(frozen=True)
class _Survey:
    """Gathers what distinct texts have `said` of each subject."""

    predictor: Predictor
    effort: Effort
    any_language: bool
    said: dict[int, list[Said]] = field(default_factory=dict)

    def read(self, texts: list[str], match: Match, doing: str) -> None:
        chunks = [texts[span] for span in chunks_of(texts)]
        for chunk in track(chunks, doing, len(chunks)):
            for each in find_opinions(self.predictor, chunk, match, self.effort, self.any_language):
                self.said.setdefault(each.subject, []).append((chunk[each.position], each))

    def explore(self, texts: Iterable[str], count: int | None) -> dict[int, str]:
        """Choose and name the themes of a sample, and read all the texts for those."""
        sample, rest = _split_sample(texts)
        judges = judges_of(self.predictor, sample, self.effort, self.any_language)
        readable = {text: by.topics for text, by in zip(sample, judges, strict=True) if by}
        if not (sorter := discover(readable, self.predictor.device)):
            return {}
        self.read(sample, sorter.strengths, "Finding themes")
        count = count or (16 if len(readable) + len(rest) >= 1000 else 12)
        sorter = sorter.only(_choose(self.said, count, self.predictor.cascade.label_set))
        if sorter.names and rest:
            self.read(rest, sorter.strengths, "Sorting into themes")
        return dict(sorter.names)


def _split_sample(texts: Iterable[str]) -> tuple[list[str], list[str]]:
    """A sample that does not depend on the order of the texts, and the others."""
    shuffled = sorted(texts, key=lambda text: (len(text) > _LONG_TEXT, crc32(text.encode()), text))
    size = bisect(list(accumulate(map(len, shuffled))), _SAMPLE_CHARACTERS)
    return shuffled[:size], shuffled[size:]


def _choose(said: Mapping[int, Sequence[Said]], count: int, classes: LabelSet) -> list[int]:
    """The subjects with the most complaints, and then those with the most opinions of any kind."""

    def ranked(labels: Collection[str]) -> list[int]:
        # A doubtful opinion counts for little: chatter has many.
        weights = {
            subject: sum(each.confidence**3 for _, each in found if each.label in labels)
            for subject, found in sorted(said.items())
            if len(found) >= _LEAST_REVIEWS
        }
        return sorted(weights, key=lambda subject: -weights[subject])

    faults = classes.unhappy
    worst = [key for key in ranked(faults) if any(each.label in faults for _, each in said[key])]
    return list(dict.fromkeys([*worst[: count // 2], *ranked(set(classes) - {NEUTRAL})]))[:count]


def _theme(
    name: str,
    said: Sequence[Said],
    quoted: Mapping[str, Sequence[Said]],
    positions: dict[str, list[int]],
    classes: Sequence[str],
) -> Theme:
    def remarks(text: str, opinion: Opinion) -> Iterator[Remark]:
        for position in positions[text]:
            yield Remark(position, opinion.start, opinion.end, opinion.label, opinion.confidence)

    mentions = sorted(chain.from_iterable(remarks(*each) for each in said))
    counts = dict.fromkeys(classes, 0) | Counter(remark.label for remark in mentions)
    quotations = {
        label: tuple(next(remarks(*each)) for each in quoted[label])
        for label in classes
        if label in quoted
    }
    return Theme(name, counts, tuple(mentions), quotations)
