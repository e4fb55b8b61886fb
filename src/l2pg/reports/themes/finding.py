"""From a file's texts to its themes."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain

from l2pg.data.rows import as_texts
from l2pg.models.aspects import Aspect
from l2pg.models.cascade import Effort, check_effort
from l2pg.models.matching import named_themes
from l2pg.models.mentions import Opinion, find_opinions
from l2pg.models.predictor import Predictor
from l2pg.reports.themes.quotations import Said, clause_of, typical
from l2pg.reports.themes.theme import Remark, Theme
from l2pg.themes import find, read_clauses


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
    strings, positions = as_texts(texts), defaultdict[str, list[int]](list)
    wholes = dict(zip(strings, labels, strict=True)) if labels else {}
    for position, text in enumerate(strings):
        positions[text].append(position)
    table = read_clauses(predictor, list(positions), None, effort, any_language)
    rules = named_themes(aspects, table.space) if aspects else find(table, count, uses=3)
    opinions = find_opinions(rules, table, predictor.cascade.label_set)
    themes, taken = [], set[str]()
    for subject, name in enumerate(rules.names):
        said = [(table.texts[each.position], each) for each in opinions if each.subject == subject]
        quoted = typical(name, said, wholes, taken)
        taken.update(map(clause_of, chain.from_iterable(quoted.values())))
        themes.append(_theme(name, said, quoted, positions, predictor.classes))
    return themes if aspects else sorted(themes, key=lambda theme: -len(theme.mentions))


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
