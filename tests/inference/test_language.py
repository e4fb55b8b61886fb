import pytest

from l2pg.encoders import PRESETS
from l2pg.errors import InputError
from l2pg.inference import LanguageCheck
from l2pg.sample import starter_rows
from l2pg.tables import read_labelled

FOREIGN = [
    ["Der Wasserkocher war nach einer Woche kaputt, das will ich nicht noch einmal."],
    ["La livraison a été très rapide et la qualité est vraiment bonne."],
    ["No funciona bien y el servicio al cliente nunca responde."],
    ["Het is een goed product, maar de levering was erg traag."],
    ["Чайник сломался через неделю."],
    ["质量很差"],
    ["Sehr gut", "Leider kaputt", "Schnelle Lieferung", "Nicht zu empfehlen", "Gerne wieder"],
]


@pytest.mark.parametrize("texts", FOREIGN)
def test_other_languages_are_refused_by_english_encoders_only(texts):
    with pytest.raises(InputError, match=r"--encoder multilingual.*--any-language"):
        LanguageCheck(PRESETS["default"]).check(texts)
    LanguageCheck(PRESETS["multilingual"]).check(texts)


def test_each_sample_review_passes_even_alone():
    for text in [
        *starter_rows().texts,
        "👍👍",
        "10/10",
        "Crème brûlée: superb, creamy, delicious",
        "ok",
    ]:
        check = LanguageCheck(PRESETS["default"])
        check.check([text])
        assert (check.texts, check.foreign) == (1, 0)


def test_a_few_foreign_reviews_are_counted_not_refused():
    check = LanguageCheck(PRESETS["default"])
    check.check(["This is a great kettle."] * 9 + FOREIGN[0])
    assert check.foreign == 1


def test_real_english_exports_hardly_ever_look_foreign(shared_data):
    check = LanguageCheck(PRESETS["default"])
    for name in ("exports/alexa_reviews.csv", "mix16/MR.task.train", "sentences10/food.train.tsv"):
        check.check(read_labelled(shared_data / name).texts)
    assert check.foreign < check.texts / 200  # MR does hold some Spanish sentences.
