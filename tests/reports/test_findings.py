"""What a report says, with the real model."""

import json
import re
from dataclasses import replace
from pathlib import Path

import pytest
from made_up import COMPLAINTS, PRAISE, THEMES, centre, shuffled

from l2pg import Store
from l2pg.errors import InputError
from l2pg.models.predictor import Predictor
from l2pg.reports import Verdicts, make_report
from l2pg.reports.questions import asked_for

GERMAN = "Die Dusche war leider schon wieder kalt und sehr schmutzig."


@pytest.fixture(scope="module")
def model():
    return Store.starter().predictor()


def report_of(model, texts, **given):
    columns = texts if isinstance(texts, dict) else {"text": texts}
    return make_report(columns, model, **{"aspects": THEMES} | given)


def themes_of(report):
    return {theme["name"]: theme for theme in report.to_json()["themes"]}


def listed(report):
    """The clauses that the page's lists mark."""
    data = re.search(r'id="lists">(.*?)</script>', report.to_html())[1]
    return {clause for _, _, clause, _ in json.loads(data)["reviews"]}


def test_a_rare_costly_theme_comes_before_a_common_harmless_one(model):
    texts = centre({"lockers": 60, "showers": 10}, {"pool": 30})
    stars = [4, 5] * 30 + [1, 2] * 5 + [4, 5] * 15
    report = report_of(model, {"text": texts, "stars": stars})
    showers, lockers = report.to_json()["themes"][:2]
    assert (showers["name"], lockers["name"]) == ("showers", "lockers")
    assert (
        showers["impact_interval"][0] < showers["impact"] == pytest.approx(10 * 3 / 100, abs=0.02)
    )
    assert "60 complaints. They have no clear effect on the mean rating." in report.summary()


def test_without_ratings_the_words_stand_in(model):
    found = report_of(model, centre({"lockers": 20, "showers": 8}, {"pool": 30})).to_json()
    assert found["impact_on"]["by_model"]
    lockers, showers = found["themes"][:2]
    assert lockers["impact"] > showers["impact"] > 0


def test_a_theme_that_is_named_for_a_fault_is_nothing_to_keep(model):
    texts = centre({"lockers": 6}, {"parking": 20})
    for name, kept in [("parking", True), ("terrible parking", False)]:
        report = report_of(model, texts, aspects=f"lockers,{name}:parking")
        assert themes_of(report)[name]["praise"] >= 15
        assert ("What to keep" in report.summary()) == kept


def test_what_to_keep_needs_evidence_and_a_clear_lead(model):
    for complaints, praise, kept in [(61, 20, False), (0, 2, False), (2, 20, True)]:
        texts = centre({"parking": complaints, "lockers": 6}, {"parking": praise})
        assert ("What to keep" in report_of(model, texts).summary()) == kept


def test_complaints_in_no_theme_are_counted_and_listed(model):
    report = report_of(model, [*centre({"lockers": 6}, {"pool": 5}), "They lied about my refund."])
    assert report.to_json()["uncoded"] == 1
    assert "refund" in report.to_html().partition("Complaints in no theme")[2][:400]


def test_ratings_are_compared_across_groups_by_the_columns_name(model):
    columns = {
        "text": centre({}, {"pool": 400}),
        "cabin": ["0"] * 200 + ["1"] * 200,
        "recommended": ["yes"] * 54 + ["no"] * 146 + ["yes"] * 96 + ["no"] * 104,
    }
    assert (
        "Where “cabin” is “0”, there are fewer “yes” answers in “recommended”: 27%, against 48% "
        "elsewhere." in report_of(model, shuffled(columns)).summary()
    )
    columns["recommended"] = ["yes", "no"] * 200
    assert "in negative reviews or ratings in “recommended”." in report_of(model, columns).summary()


def test_groups_that_differ_in_unicode_form_are_one_and_have_their_themes(model):
    columns = {"text": centre({"lockers": 12}, {"pool": 6})}
    columns["branch"] = ["Caf\u00e9", "Cafe\u0301"] * 6 + ["Pier"] * 6
    groups = report_of(model, columns).to_json()["groups"]
    assert [(g["name"], g["themes"]["lockers"]) for g in groups] == [("Café", 12), ("Pier", 0)]


def test_the_net_promoter_score_counts_those_who_wrote_nothing(model):
    texts = [*centre({"lockers": 10}, {"pool": 20}), *[""] * 10]
    report = report_of(model, {"text": texts, "NPS": [0, 6] * 5 + [9, 10] * 10 + [7] * 10})
    found = report.to_json()
    assert (found["net_promoter"]["score"], found["net_promoter"]["passives"]) == (25, 10)
    assert "The Net Promoter score is +25 (" in report.summary()
    assert found["impact_on"]["name"] == "the Net Promoter score"


def test_each_question_is_reported_on_its_own(model):
    report = make_report(Path(__file__).parents[1] / "tables/cases/two_questions.csv", model)
    liked, improve = report.to_json()["questions"]
    assert (liked["question"], liked["non_answers"]) == ("What did you like most?", 0)
    first = improve["themes"][0]
    assert (improve["non_answers"], first["name"], first["complaints"]) == (24, "Parking", 40)
    assert report.to_html().count("<h2>What to fix first</h2>") == 1


def test_a_column_may_name_the_question(model):
    columns = {
        "question": ["What was good?"] * 8 + ["How could we improve?"] * 9,
        "answer": ["The pool"] * 8 + ["Parking"] * 6 + ["Nothing", "N/A", "The pool is wonderful."],
    }
    good, improve = report_of(model, columns).to_json()["questions"]
    assert (good["themes"][0]["name"], good["themes"][0]["praise"]) == ("pool", 8)
    complaints = {theme["name"]: theme["complaints"] for theme in improve["themes"]}
    assert (complaints["parking"], complaints["pool"], improve["non_answers"]) == (6, 0, 2)


def test_a_story_is_not_a_list_of_requests(model):
    story = "We came on Tuesday. We went to the pool at nine. The showers were filthy."
    wishes = "Parking. Lockers. A bigger pool would be great."
    for answer, faulted in {story: {"showers"}, wishes: {"parking", "lockers", "pool"}}.items():
        themes = themes_of(report_of(model, {"What could we improve?": [answer]}))
        assert {name for name, theme in themes.items() if theme["complaints"]} == faulted


@pytest.mark.parametrize(
    ("question", "asks"),
    [
        ("Is there anything we should do differently?", "faults"),
        ("What did you like least?", "faults"),
        ("What didn't you like?", "faults"),
        ("suggestions", "faults"),
        ("What did you enjoy the most?", "praise"),
        ("What went well, and what could be improved?", None),
        ("What were you satisfied and/or dissatisfied with?", None),
        ("What would you like to tell us?", None),
        ("How well did we do?", None),
        ("better_text", None),
    ],
)
def test_what_a_question_asks_for(question, asks):
    assert asked_for(question) == asks


def test_unread_rows_are_the_headline_when_they_are_most(model):
    headline = report_of(model, [GERMAN] * 9 + PRAISE["pool"]).summary().splitlines()[0]
    assert headline.startswith("9 of the 12 reviews could not be read")
    assert "l2pg upgrade --encoder multilingual" in headline
    assert "%" not in headline


def test_a_date_column_that_is_passed_over_gets_a_notice(model):
    columns = {"text": PRAISE["pool"] * 4, "visit": ["2025-03-01", "2025-04-17"] * 6}
    assert any("dates in 'visit'" in line for line in report_of(model, columns).notices)


def test_an_analysts_verdicts_override_the_rules(model):
    wrong, barred, pinned = COMPLAINTS["lockers"]
    missed = "The pool is wonderful. It swallowed my coin, which is awful."
    texts = [*centre({"lockers": 15}, {}), missed]
    verdicts = Verdicts(
        {(wrong, "lockers"): False, (missed, "lockers"): "It swallowed my coin"},
        {("lockers", pinned)},
        {barred},
    )
    report = report_of(model, texts, verdicts=verdicts)
    assert themes_of(report_of(model, texts))["lockers"]["complaints"] == 15
    assert themes_of(report)["lockers"]["complaints"] == 11
    assert re.search("<q.*?>(.*?)</q>", report.to_html())[1] == pinned
    assert barred not in report.to_html()
    assert any("swallowed" in clause for clause in listed(report))


def test_each_text_is_encoded_once_and_none_that_was_scored(model, monkeypatch):
    texts, asked, score = centre({"lockers": 9}, {"pool": 9}), [], Predictor.score
    known = dict(zip(texts[:2], model.score(texts[:2], clauses=True), strict=True))
    expected = make_report({"text": texts}, model).to_json()
    monkeypatch.setattr(
        Predictor,
        "score",
        lambda self, some, *a, **k: asked.extend(some) or score(self, some, *a, **k),
    )
    assert make_report({"text": texts}, model, scored=known).to_json() == expected
    assert sorted(asked) == sorted({*texts, "Pool"} - set(known))  # A praised name is read too.


def saved(report, path):
    report.save(path)
    return path


def test_changes_since_an_earlier_report(model, tmp_path):
    before = centre({"lockers": 30, "showers": 5, "parking": 20}, {"pool": 45})
    june = saved(report_of(model, before), tmp_path / "june.json")
    assert not [text for text in before if text in june.read_text()]
    after = centre({"showers": 40, "parking": 22}, {"pool": 38})
    report = report_of(model, after, since=june)
    changes = {name: theme["change"] for name, theme in themes_of(report).items()}
    assert (changes["showers"]["before"], changes["showers"]["after"]) == (0.05, 0.4)
    assert changes["showers"]["p"] < 0.001 < 0.05 < changes["parking"]["p"]
    assert "“showers” rose from 5% in “june” to 40% now" in report.summary()
    assert "“lockers” are gone" in report.summary()
    assert "“parking” rose" not in report.summary()

    with pytest.raises(InputError, match="is the earlier report"):
        report.save(june)
    july = saved(report, tmp_path / "july.json")
    latest = report_of(model, after, since=[june, july])
    assert [each["report"] for each in latest.to_json()["since"]] == ["june", "july"]
    assert "Nothing that was compared with “july” changed" in latest.summary()


def test_an_earlier_report_is_called_by_its_month(model, tmp_path):
    columns = {"text": PRAISE["pool"], "date": ["2025-06-01", "2025-06-17", "2025-06-30"]}
    earlier = saved(report_of(model, columns), tmp_path / "last.json")
    assert "“June 2025”" in report_of(model, columns, since=earlier).summary()


def test_learned_themes_give_their_held_out_scores(model):
    themes = model.themes_for("lockers")
    themes = replace(themes, rules=(replace(themes.rules[0], held_out=(18, 6, 2)),))
    page = make_report({"text": COMPLAINTS["lockers"]}, model, themes=themes).to_html()
    assert "75% of their matches were right, and they found 90%" in page


def test_only_unchanged_rules_and_models_are_compared(model, tmp_path):
    texts = centre({"lockers": 20, "parking": 20}, {"parking": 20})
    june = saved(report_of(model, texts), tmp_path / "june.json")
    hinted = report_of(model, texts, since=june, aspects="lockers:keys")
    assert themes_of(hinted)["lockers"]["change"] is None
    assert "had no theme with the same rule: “lockers”" in hinted.to_html()

    # Parking is mentioned as often, so another model's verdicts on it prove nothing.
    worse = centre({"lockers": 20, "parking": 40}, {})
    assert themes_of(report_of(model, worse, since=june))["parking"]["change"]["p"] < 0.05
    earlier = json.loads(june.read_text())
    earlier["record"]["model"] = "another"
    (other := tmp_path / "other.json").write_text(json.dumps(earlier))
    report = report_of(model, worse, since=other)
    assert themes_of(report)["parking"]["change"]["p"] > 0.05
    assert report.to_json()["since"][0]["not_compared"] == ["Negative reviews"]


def test_themes_that_the_kept_ones_miss_are_new(model, tmp_path):
    kept = replace(model, themes=model.themes_for("lockers,pool"))
    texts = centre({"lockers": 12}, {"pool": 12})
    june = saved(make_report({"text": texts}, kept), tmp_path / "june.json")
    faults = ["late", "refused", "wrong", "missing", "delayed", "denied", "lost", "too small"]
    later = {"text": [*texts, *(f"My refund was {fault}." for fault in faults)]}
    assert set(themes_of(make_report(later, kept))) == {"lockers", "pool"}
    report = make_report(later, kept, since=june)
    assert {name: each["new"] for name, each in themes_of(report).items()} == {
        "lockers": False,
        "pool": False,
        "Refund": True,
    }
    assert "did not count: “Refund”" in report.summary()


@pytest.mark.parametrize("content", [b"", b"[1]", b"\xff", b'{"rows": 3}', b'{"record": {}}'])
def test_what_is_no_earlier_report_is_refused(model, tmp_path, content):
    (path := tmp_path / "june.json").write_bytes(content)
    with pytest.raises(InputError, match="a report that was saved as"):
        report_of(model, PRAISE["pool"], since=path)
