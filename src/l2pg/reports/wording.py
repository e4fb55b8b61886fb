"""A report's findings as sentences, which the page, the workbook and the terminal share."""

from collections.abc import Iterable, Mapping

from l2pg.models.predictor import NOT_ENGLISH
from l2pg.reports.analysis import Analysis
from l2pg.reports.breakdowns import Breakdown, Difference, Outcome, Part
from l2pg.reports.changes import Change, Comparison
from l2pg.reports.impact import Impact, Measure
from l2pg.reports.periods import day_name
from l2pg.reports.presentation import Presentation
from l2pg.reports.shares import Interval
from l2pg.reports.summaries import LEAST_REVIEWS, Summary

PRIORITIES = 3
_NOTED = 2  # Of each column's differences, among the main findings.
_NOTED_CHANGES = 4
_WIDEST = 0.25  # An interval of shares that is wider says next to nothing, and is not printed.
_ENOUGH = 20  # Ratings of each kind, or matches, to say how many of them are right.


def percent(share: float) -> str:
    """Whole percents, with a decimal where they would hide a few reviews."""
    tenths = 0 < share < 0.0295 or 0.995 <= share < 1
    return "<0.1%" if 0 < share < 0.0005 else f"{100 * share:.{int(tenths)}f}%"


def span(interval: Interval) -> str | None:
    """An interval of shares, if it is narrow enough to tell a reader something."""
    low, high = interval
    return f"{percent(low * (low >= 0.0005))} to {percent(high)}" if high - low <= _WIDEST else None


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'e' * (noun[-1] == 's' and number != 1)}{'s' * (number != 1)}"


def joined(names: Iterable[str], last: str = "and") -> str:
    *others, final = names
    return f" {last} ".join(filter(None, [", ".join(others), final]))


def _quoted(names: Iterable[str]) -> str:
    return joined(f"“{name}”" for name in names)


def capital(line: str) -> str:
    return line[0].upper() + line[1:]


def scope(analysis: Analysis) -> str:
    days = dict.fromkeys(map(day_name, analysis.span or ()))
    return ", ".join(filter(None, [counted(analysis.read, analysis.noun), " to ".join(days)]))


def opening(analysis: Analysis) -> str:
    if not analysis.tones:
        return "What to look at first"
    return "What to keep" if analysis.asks == "praise" else "What to fix first"


def headline(analysis: Analysis) -> str:
    tones, shares, rows = analysis.tones, analysis.shares, f"{analysis.noun}s"
    if (unread := sum(analysis.unread.values())) > analysis.read:
        note = max(analysis.unread, key=analysis.unread.__getitem__)
        remedy = "shorten or split them"
        if note == NOT_ENGLISH:
            remedy = "add a stage with “l2pg upgrade --encoder multilingual”"
        return (
            f"{unread:,} of the {unread + analysis.read:,} {rows} could not be read, as they are "
            f"{note}. This report covers only the other {analysis.read:,}, and does not speak for "
            f"the rest. To read them, {remedy}."
        )
    if analysis.asks == "faults":
        asking, people = int(analysis.complains.sum()), analysis.read + analysis.non_answers
        declined = f" Another {analysis.non_answers:,} had nothing to suggest, or did not answer."
        return (
            f"{asking:,} of the {people:,} replies ask for something to be done."
            f"{declined * bool(analysis.non_answers)}"
        )
    if tones:
        good, bad = (sum(shares[name].share for name in each) for each in (tones.good, tones.bad))
        start, unhappy = "An estimated " * analysis.corrected, f"are {tones.say(tones.bad)}."
        if not tones.good:
            return f"{start}{percent(bad)} of the {rows} {unhappy}"
        happy = f"{percent(good)} of the {rows} are {tones.say(tones.good)}"
        return f"{start}{happy}, and {percent(bad)} {unhappy}"
    first, second = sorted(shares, key=lambda name: -shares[name].share)[:2]
    return (
        f"The commonest of the {len(shares):,} labels are “{first}”, with "
        f"{percent(shares[first].share)} of the {rows}, and “{second}”, with "
        f"{percent(shares[second].share)}."
    )


def volume(analysis: Analysis, theme: Summary) -> str:
    mentions = len(theme.mentions)
    if not analysis.tones:
        share = percent(mentions / analysis.read)
        return f"{counted(mentions, analysis.noun)}, {share} of those read"
    if analysis.asks == "praise":
        rows, kind = len(theme.praise.rows), "compliment"
    else:
        rows, kind = len(theme.complaints.rows), "complaint"
    return counted(rows, kind) + f" in {counted(mentions, 'mention')}" * (mentions > rows)


def rise(measure: Measure, impact: Impact) -> str:
    """A clear impact and its interval."""
    places = int(impact.rise < 10) if measure.points else 2 + (impact.rise < 0.05)
    found, low, high = (f"{max(each, 10**-places):.{places}f}" for each in impact[:3])
    return f"{found}{' points' * measure.points} ({low} to {high})"


def cost(analysis: Analysis, theme: Summary) -> str | None:
    """What a theme's complaints cost."""
    if not (analysis.measure and theme.impact) or analysis.asks == "praise":
        return None
    if not theme.impact.is_clear:
        return f"They have no clear effect on {analysis.measure.name}."
    by = rise(analysis.measure, theme.impact)
    each = f"Each takes about {theme.impact.each:.1f} off its rating. " * (
        not analysis.measure.points
    )
    return f"{each}Without them, {analysis.measure.name} would rise by about {by}."


def priorities(analysis: Analysis) -> list[str]:
    lines = [
        f"{place}. {each.name if analysis.tones else _quoted([each.name])}: "
        f"{volume(analysis, each)}. {cost(analysis, each) or ''}".strip()
        for place, each in enumerate(analysis.priorities[:PRIORITIES], 1)
    ]
    return lines or [no_priorities(analysis)]


def no_priorities(analysis: Analysis) -> str:
    if not analysis.tones:
        return f"No label has {counted(LEAST_REVIEWS, analysis.noun)}."
    if not analysis.themes:
        return f"No subject recurs often enough in these {analysis.noun}s to make a theme."
    kind = "compliment" if analysis.asks == "praise" else "complaint"
    return f"No theme draws {counted(LEAST_REVIEWS, kind)} or more."


def ranking(analysis: Analysis) -> str:
    """How the complaints are ranked."""
    measure = analysis.measure
    if not (measure and any(theme.impact for theme in analysis.faults)):
        return "Themes are ranked by their number of complaints."
    if not analysis.by_impact:
        return f"No theme has a clear effect on {measure.name}, so they are ranked by complaints."
    line = (
        f"Themes are ranked by impact: how far {measure.name} would rise if nobody complained of "
        "them, allowing for the other themes. Each figure has its 95% interval."
    )
    if not measure.by_model:
        return f"{line} {capital(measure.name)} is now {measure.mean:.{2 * (not measure.points)}f}."
    net = " Net sentiment is the happy reviews' share less the unhappy ones'." * measure.points
    return f"{line} There are no ratings, so this goes by the model's reading of the words.{net}"


def findings(analysis: Analysis) -> list[tuple[str, str]]:
    """What else a reader should know, each with the section that shows it."""
    found = [
        ("shares", line) for line in filter(None, [net_promoter(analysis), _exactness(analysis)])
    ]
    if analysis.since:
        found += [
            ("since", line) for line in changes(analysis, analysis.since[-1])[:_NOTED_CHANGES]
        ]
    named = analysis.priorities[:PRIORITIES]
    if analysis.asks is None and (kept := [each for each in analysis.praise if each not in named]):
        praised = _quoted(each.name for each in kept[:PRIORITIES])
        found.append(("themes", f"What to keep: praise far outweighs complaints for {praised}."))
    if analysis.asks != "praise" and analysis.themes and (line := uncoded(analysis)):
        found.append(("themes", line))
    for section, breakdown in breakdowns(analysis):
        found += [(section, line) for line in differences(analysis, breakdown, True)[:_NOTED]]
    if analysis.stars and (harsher := len(analysis.stars.harsher)) >= LEAST_REVIEWS:
        line = f"{counted(harsher, analysis.noun)} have a high rating, but read as unhappy."
        found.append(("stars", line))
    return [*found, ("trust", trust(analysis))]


def _exactness(analysis: Analysis) -> str | None:
    """A corrected headline must not pass for more exact than it is."""
    if not (analysis.corrected and analysis.tones) or analysis.asks == "faults":
        return None
    share, *others = (analysis.shares[name] for name in analysis.tones.bad)
    unhappy = analysis.tones.say(analysis.tones.bad)
    count = percent(sum(each.count for each in (share, *others)) / analysis.read)
    line = f"Before the correction for its errors, the model counted {count} as {unhappy}."
    if not others and (ends := span(share.if_alike or share.interval)):
        typical = ", if the labelled reviews are typical" * bool(share.if_alike)
        return f"{line} The true share may lie from {ends}{typical}."
    return f"{line} The corrected share is a rough estimate."


def breakdowns(analysis: Analysis) -> list[tuple[str, Breakdown]]:
    """Those that have parts to compare, each with its section."""
    every = [*(("groups", each) for each in analysis.groups), ("trend", analysis.periods)]
    return [(section, each) for section, each in every if each and len(each.parts) > 1]


def net_promoter(analysis: Analysis) -> str | None:
    if not (found := analysis.net_promoter):
        return None
    score, low, high = (f"{round(n):+d}".replace("-", "−") for n in (found.score, *found.interval))
    rough = found.interval[1] - found.interval[0] > 200 * _WIDEST
    return (
        f"The Net Promoter score is {score} ({'a rough figure' if rough else f'{low} to {high}'}), "
        f"from {counted(found.promoters, 'promoter')}, {counted(found.passives, 'passive')} and "
        f"{counted(found.detractors, 'detractor')}."
    )


def uncoded(analysis: Analysis) -> str | None:
    if not (rows := len(analysis.uncoded)):
        return None
    whole = f"{int(analysis.complains.sum()):,} {analysis.overall[0].name}"
    return f"{rows:,} of the {whole} {'is' if rows == 1 else 'are'} in no theme."


def differences(analysis: Analysis, breakdown: Breakdown, brief: bool = False) -> list[str]:
    """Trends, and then the parts that stand out: bad news first, and the surest first.

    To be `brief`, each outcome is spoken of once, and so are the ratings.
    """
    outcomes = {outcome.name: outcome for outcome in analysis.compared}

    def is_welcome(each: Difference) -> bool:
        return (each.share > each.elsewhere) == bool(outcomes[each.outcome].good)

    pairs = [(part, each) for part in breakdown.parts for each in part.differences]
    pairs.sort(key=lambda pair: (is_welcome(pair[1]), pair[1].p))
    trends = sorted(breakdown.trends, key=lambda each: each.p)
    if len(breakdown.parts) == 2:  # Each would say the same from the other side.
        pairs = [pair for pair in pairs if not is_welcome(pair[1])]
    said = [(each.outcome, _trend(each)) for each in trends]
    said += [(each.outcome, _difference(breakdown, part, each)) for part, each in pairs]
    firsts: dict[str, str] = {}
    for name, line in said:
        firsts.setdefault("" if outcomes[name] in analysis.of_ratings else name, line)
    if said:
        return list(firsts.values()) if brief else [line for _, line in said]
    if breakdown.unit:
        return [f"No {breakdown.unit} differs beyond chance in {compared(analysis)}."]
    return [f"No group of “{breakdown.column}” differs beyond chance in {compared(analysis)}."]


def compared(analysis: Analysis, last: str = "or") -> str:
    """What is tested across groups and periods."""
    themes = len(analysis.compared) - len(analysis.overall) - len(analysis.of_ratings)
    kind = "compliments on" if analysis.asks == "praise" else "complaints about"
    names = [
        analysis.overall[0].name if analysis.tones else "the labels",
        *(f"ratings{each.where}" for each in analysis.reviews.ratings),
        *[f"{kind} {counted(themes, 'theme')}"] * bool(themes),
    ]
    return joined(names, last)


def direction(difference: Difference) -> str:
    return f"{'more' if difference.share > difference.elsewhere else 'fewer'} {difference.outcome}"


def _difference(breakdown: Breakdown, part: Part, difference: Difference) -> str:
    shares = f"{percent(difference.share)}, against {percent(difference.elsewhere)}"
    if breakdown.unit:
        return f"{part.name} has {direction(difference)}: {shares} at other times."
    where = f"Where “{breakdown.column}” is “{part.name}”"
    return f"{where}, there are {direction(difference)}: {shares} elsewhere."


def _trend(difference: Difference) -> str:
    return (
        f"The share of {difference.outcome} "
        f"{'rose' if difference.share > difference.elsewhere else 'fell'} over time, from "
        f"{percent(difference.elsewhere)} in the earlier half to {percent(difference.share)} in "
        "the later."
    )


def changes(analysis: Analysis, comparison: Comparison) -> list[str]:
    """What rose, fell, went or came since an earlier report: the surest first."""
    since = f"“{comparison.name}”"
    pairs = [(o, c) for o in analysis.outcomes if (c := comparison.changes.get(o.key))]
    clear = sorted((pair for pair in pairs if pair[1].is_clear), key=lambda pair: pair[1].p)
    lines = [_change(*pair, since) for pair in clear]
    if not pairs:
        lines = [f"Nothing could be compared with {since}."]
    elif not clear:
        lines = [f"Nothing that was compared with {since} changed beyond chance."]
    if new := [theme.name for theme in analysis.themes if theme.proposed]:
        lines.append(
            f"New themes, which the kept ones miss and {since} did not count: {_quoted(new)}."
        )
    return lines


def _change(outcome: Outcome, change: Change, since: str) -> str:
    before, after, name = percent(change.before), percent(change.after), capital(outcome.name)
    if not change.after:
        return f"{name} are gone: {before} in {since}, and none now."
    if not change.before:
        return f"{name} are new: none in {since}, and {after} now."
    moved = "rose" if change.after > change.before else "fell"
    return f"{name} {moved} from {before} in {since} to {after} now."


def verdict(change: Change | None) -> str:
    if change is None or not change.is_clear:
        return "no clear change" if change else "not compared"
    if not (change.before and change.after):
        return "new" if change.after else "gone"
    return "rose" if change.after > change.before else "fell"


def not_compared(analysis: Analysis, comparison: Comparison) -> list[str]:
    lines, since = [], f"“{comparison.name}”"
    missing = [t for t, o in analysis.of_themes.items() if o.key not in comparison.changes]
    names = [theme.name for theme in missing if not theme.proposed]
    if names:
        lines.append(f"Not compared, as {since} had no theme with the same rule: {_quoted(names)}.")
    if dropped := [name for name in comparison.dropped if name not in names]:
        lines.append(f"Counted in {since}, but not in this report: {_quoted(dropped)}.")
    if not comparison.same_model:
        lines.append(
            f"The model has changed since {since}, so its classes are not compared, and a theme "
            "counts as changed only if its mentions changed too."
        )
    return lines


def trust(analysis: Analysis) -> str:
    known, stars = analysis.trust, analysis.stars
    if known.accuracies:
        own = percent(known.accuracies[0].accuracy)
        line = f"The model got {own} of {counted(known.rows, 'held-out review')} right."
        if guess := known.guess:
            line += f" {guess.name} would get {percent(guess.accuracy)}."
        if known.untested:
            line += (
                f" That says nothing of {counted(known.untested, analysis.noun)} here that "
                "another model read, such as those in other languages."
            )
        return line
    line = f"The model's classes have not been tested on labelled {analysis.noun}s like these."
    if stars and min(stars.low[1], stars.high[1]) >= _ENOUGH:
        low, high = (percent(agreeing / rows) for agreeing, rows in (stars.low, stars.high))
        line += f" From the words alone, it finds {low} of the low ratings and {high} of the high."
    return line


def basis(analysis: Analysis) -> str:
    """What the shares rest on."""
    if analysis.corrected:
        untested = counted(analysis.trust.untested, analysis.noun)
        return (
            "The shares are corrected for the model's own errors, as measured on "
            f"{analysis.trust.rows:,} labelled reviews that it had not seen. "
            + f"The {untested} that another model read are not. " * bool(analysis.trust.untested)
            + "Every other figure in this report is the model's own count."
        )
    return (
        f"These are the model's counts. They are not corrected, as {analysis.trust.uncorrected}. "
        f"So the intervals allow only for the number of {analysis.noun}s."
    )


def accounts(analysis: Analysis) -> dict[str, int]:
    """Where every row went."""
    undated = sum(not day for day in analysis.reviews.dates)
    others = {
        "Blank, and left out": analysis.blank,
        "No answer, and counted apart": analysis.non_answers,
        **{f"Left out, as {note}": rows for note, rows in analysis.unread.items()},
        "Copies of an earlier row, kept": int(analysis.copies.sum()),
        "Without a date, and left out of the trend": undated,
    }
    found = {name: rows for name, rows in others.items() if rows}
    return {"Rows": analysis.rows, f"{capital(analysis.noun)}s read": analysis.read} | found


def caveats(analysis: Analysis) -> list[str]:
    """Those that are particular to one question's answers."""
    known, stars, lines = analysis.trust, analysis.stars, []
    if known.macro_f1 is not None:
        lines.append(
            f"The model learned from {counted(known.labels, 'labelled review')}. For the test, a "
            f"copy was trained without {known.rows:,} of them. Its macro-F1, which weighs rare and "
            f"common classes alike, was {100 * known.macro_f1:.0f} of 100."
        )
        if known.random is False:
            lines.append("Those were no random sample, so it may do better or worse on the rest.")
    elif stars and min(stars.low[1], stars.high[1]) >= _ENOUGH:
        (low, lows), (high, highs) = stars.low, stars.high
        lines.append(
            f"Of the {lows + highs:,} high or low ratings, it agrees with "
            f"{percent((low + high) / (lows + highs))}. Always guessing the commoner kind would "
            f"agree with {percent(max(lows, highs) / (lows + highs))}, and find none of the other."
        )
    if scores := [theme.held_out for theme in analysis.themes if theme.held_out]:
        hits, false, missed = map(sum, zip(*scores, strict=True))
        if hits + false >= _ENOUGH:
            lines.append(
                f"{capital(counted(len(scores), 'theme'))} learned from coded reviews. On held-out "
                f"ones, {percent(hits / (hits + false))} of their matches were right, and they "
                f"found {percent(hits / (hits + missed or 1))} of the true ones."
            )
    if analysis.asks:
        kind, tone = (
            ("complaint", "happy") if analysis.asks == "faults" else ("compliment", "unhappy")
        )
        lines.append(
            f"Given the question, an answer counts as a {kind} unless it is plainly {tone}."
        )
    if analysis.comparisons:
        lines.append(
            "A group or a period is pointed out only if it differs after allowing for all "
            f"{counted(analysis.comparisons, 'comparison')}, so the risk of any fluke among them "
            "is at most 5%. Copies of a review count once there."
        )
    return lines


#: Those that hold for every report.
CAVEATS = (
    "A model read every review, and sorted its clauses into themes. It makes mistakes, and that "
    "sorting was not tested on these reviews. Read some of a theme's reviews before you act on it.",
    "An impact or a difference shows where to look, and not what caused it.",
    "The figures describe these reviews, and not the customers who wrote none.",
)


def privacy(presentation: Presentation, masked: Mapping[str, int]) -> str:
    """What a saved report holds, once all its text has been `masked`."""
    if not presentation.quotes:
        return "This report holds no review text."
    if presentation.keep_details:
        return (
            "This report quotes reviews as they were written, with any personal details. Share "
            "and delete it as you would the reviews themselves."
        )
    kinds = [counted(number, kind) for kind, number in sorted(masked.items())]
    found = f"Masked in them: {joined(kinds)}." if kinds else "None needed masking."
    return (
        "This report quotes reviews. They were searched for e-mail addresses, phone and card "
        f"numbers, booking codes, street addresses, handles and names. {found} Uncommon names, "
        "details in unusual forms, and stories that tell who someone is may remain."
    )
