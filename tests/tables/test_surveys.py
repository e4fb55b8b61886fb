"""Surveys' questions and scores, and how columns are offered."""

import re
import shlex

import pytest
from table_samples import CASES, ROWS, TEXTS, as_csv, read_all, save

from l2pg.data.cells import spelled_alike
from l2pg.errors import InputError
from l2pg.tables import ReadOptions, as_texts, check_file, open_texts


def test_each_open_question_can_be_read_on_its_own(tmp_path):
    header = ["How often do you come?", "What is your name?", "What did you like?", "Your advice?"]
    people = [f"Ann Marie {letter}son" for letter in "abcdefgh"]
    advice = ["n/a", "More parking spaces", "Longer opening hours", ""] * 2
    rows = zip(["Once or twice a week", "Every single day"] * 4, people, TEXTS, advice, strict=True)
    path = save(tmp_path, [header, *rows])
    with open_texts(path, questions=True) as table:
        [batch] = table.batches(100)
        found = {column.title: table.texts_in(column, batch) for column in table.questions}
    assert found == {header[2]: TEXTS, header[3]: advice}


@pytest.mark.parametrize(
    ("name", "text", "count"),
    [
        ("two_questions.csv", (), 2),
        ("two_texts.csv", (), 2),
        ("two_texts.csv", ("pros", "cons"), 0),
        ("surveymonkey.csv", (), 0),
        ("clean.csv", (), 0),
    ],
)
def test_how_many_open_questions(name, text, count):
    with open_texts(CASES / name, ReadOptions(text), questions=True) as table:
        assert len(table.questions) == count and table.question_column() is None


def test_a_column_that_names_the_question(tmp_path):
    asked = ["What was good about your visit to our centre today?", "What could we do better?"]
    rows = zip(asked * 3, ["Pool", "Parking", "Staff", "Prices", "Sauna", "Towels"], strict=True)
    with open_texts(save(tmp_path, [["Question", "Answer"], *rows])) as table:
        assert (table.question_column().name, table.text_columns) == ("Question", ["Answer"])


@pytest.mark.parametrize(("titles", "end"), [("", ",\n"), ("Spring survey\n\n", "\n")])
def test_a_lone_question_is_the_header(tmp_path, titles, end):
    lines = as_csv([[text] for text in ("What could we improve?", *TEXTS)], lineterminator=end)
    assert read_all(save(tmp_path, titles + lines))[2] == TEXTS


def test_a_column_of_one_remark_is_not_the_text(tmp_path):
    rows = [["What could we improve?", "Remarks"], *([text, "checked"] for text in TEXTS)]
    assert read_all(save(tmp_path, rows))[2] == TEXTS


def test_an_open_question_that_is_left_out_is_named(tmp_path):
    rows = zip(TEXTS, ["More parking spaces", *[""] * 7], strict=True)
    path = save(tmp_path, [["How was your stay?", "Your advice?"], *rows])
    assert "left out: 'Your advice?'" in " ".join(check_file(path).notices())


def test_the_parts_of_a_question_are_named_after_it():
    columns, *_ = read_all(CASES / "surveymonkey.csv")
    assert columns[5:8] == [
        f"Which areas do you use? - {part}" for part in ("Pool", "Gym", "Sauna")
    ]


@pytest.mark.parametrize(
    "first", ["Why did I buy this?", "Is it loud? Yes.", "Do you call this new?!"]
)
def test_a_review_that_asks_is_no_header(tmp_path, first):
    assert read_all(save(tmp_path, [[text] for text in (first, *TEXTS)]))[2] == [first, *TEXTS]


@pytest.mark.parametrize("name", ["NPS", "How likely are you to recommend us to a friend?"])
def test_net_promoter_scores(tmp_path, name):
    path = save(tmp_path, [["comment", name], *zip(TEXTS, [0, 6, 7, 8, 9, 10, 4, 5], strict=True)])
    assert check_file(path).class_counts() == {"negative": 4, "neutral": 2, "positive": 2}


def test_low_net_promoter_scores_are_not_stars(tmp_path):
    with pytest.raises(InputError, match="label_map"):
        check_file(save(tmp_path, [["comment", "nps"], *zip(TEXTS, [3, 4, 5], strict=False)]))


@pytest.mark.parametrize("name", ["Reviewer_Score", "guestRating", "Score out of 5", "CSAT"])
def test_a_reviewer_s_score_is_found(tmp_path, name):
    rows = [[text, "United Kingdom", 4, 1 + place % 5] for place, text in enumerate(TEXTS)]
    header = ["Review", "Reviewer_Nationality", "Average_Score", name]
    assert check_file(save(tmp_path, [header, *rows])).label_column == name


def test_a_title_that_is_left_out_is_named(tmp_path):
    rows = [[f"Title {letter}", *row] for letter, row in zip("abcdefgh", ROWS, strict=True)]
    path = save(tmp_path, [["title", "text", "label"], *rows])
    assert "The titles in 'title' are left out" in " ".join(check_file(path).notices())
    assert "left out" not in " ".join(check_file(path, ReadOptions(("title", "text"))).notices())


@pytest.mark.parametrize(
    "name",
    [
        "What, if anything, " + "would you like to say " * 8,
        "What did\nyou like?",
        "What didn't you like?",
        'What\'s your "one thing" for us?',
        "Is $5 fair, and what's your view?",
        "Your view\\advice?",
    ],
)
def test_an_offered_name_works_when_it_is_pasted_back(tmp_path, name):
    rows = [[name, "Anything else?"], *zip(TEXTS, TEXTS[::-1], strict=True)]
    with pytest.raises(InputError, match=r"'Anything else\?' \(2\)") as refusal:
        read_all(save(tmp_path, rows))
    offered = re.search(r"columns (.*) \(1\)", str(refusal.value))[1]
    assert not re.match(r'".*[$`!]', offered)
    assert read_all(save(tmp_path, rows), text=tuple(shlex.split(offered)))[2] == TEXTS


def test_na_is_a_text_where_r_did_not_write_it(tmp_path):
    assert read_all(save(tmp_path, [["text", "picked"], ["NA", "random"]]))[2] == ["NA"]
    assert read_all(save(tmp_path, '{"text": "NA"}\n', "in.jsonl"))[2] == ["NA"]


def test_entities_are_decoded_in_the_text_and_kept_in_the_row(tmp_path):
    written = "It&#39;s &#34;fine&quot; &amp;amp; cheap:&nbsp;R&D, x?a=1&copy=2 &nosuch; &#x1F44D;"
    meant = 'It\'s "fine" & cheap:\xa0R&D, x?a=1&copy=2 &nosuch; 👍'
    _, rows, texts = read_all(save(tmp_path, [["text"], [written]]))
    assert (rows, texts, as_texts([written, meant])) == ([[written]], [meant], [meant] * 2)


def test_groups_that_differ_only_in_unicode_form_are_one():
    cells = ["Zürich", "Zu\u0308rich", "zürich\u200b", "\uff3aürich ", "Zurich", None]
    assert spelled_alike(cells) == ["Zürich"] * 4 + ["Zurich", ""]
