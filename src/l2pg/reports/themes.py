"""What some texts speak of, without the rest of a report."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from l2pg.data.rows import as_texts
from l2pg.errors import InputError, option
from l2pg.models.aspects import Aspect
from l2pg.models.cascade import Effort, check_effort
from l2pg.models.predictor import Predictor
from l2pg.reports.quotations import Remark, typical
from l2pg.reports.scoring import Scorer
from l2pg.reports.summaries import candidate_of, positions_of, remarks_of
from l2pg.themes import MAX_THEMES


@dataclass(frozen=True)
class Theme:
    """Something that reviews speak of.

    `mentions` has one remark for each such review, in the order of the texts, and `counts` totals
    them by class. `typical` has a few to quote for each class that occurs, best first.
    """

    name: str
    counts: dict[str, int]
    mentions: tuple[Remark, ...]
    typical: dict[str, tuple[Remark, ...]]


def find_themes(
    predictor: Predictor,
    texts: Iterable[object],
    *,
    aspects: Sequence[Aspect] = (),
    count: int | None = None,
    effort: Effort = "normal",
    any_language: bool = False,
) -> list[Theme]:
    """Find at most `count` themes in the texts, and give the most mentioned first.

    With `aspects`, the themes are those, in the order given, mentioned or not.
    """
    check_effort(effort)
    if count is not None and not 0 < count <= MAX_THEMES:
        raise InputError(f"{option('count')} is from 1 to {MAX_THEMES} themes, not {count}.")
    strings = as_texts(texts)
    scored = Scorer(predictor, effort, any_language, aspects, count=count).score(strings)
    positions, themes, taken = positions_of(strings), [], set[str]()
    for name in scored.themes.names:
        by_label = defaultdict(list)
        for said in scored.said[name]:
            by_label[said.label].append(candidate_of(said, positions, scored))
        quoted = {label: typical(name, each, taken) for label, each in by_label.items()}
        taken.update(each.clause for chosen in quoted.values() for each in chosen)
        mentions = remarks_of(scored.said[name], positions)
        counts = dict.fromkeys(predictor.classes, 0) | Counter(each.label for each in mentions)
        remarks = {label: tuple(each.remark for each in chosen) for label, chosen in quoted.items()}
        themes.append(Theme(name, counts, tuple(mentions), remarks))
    return themes if aspects else sorted(themes, key=lambda theme: -len(theme.mentions))
