import csv
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from l2pg.data import language
from l2pg.data.language import is_foreign
from l2pg.tables import read_labelled

FOREIGN = [
    "Pésimo servicio",
    "Leider kaputt",
    "Excellent rapport qualité prix",
    "Schnelle Lieferung",
    "Der Wasserkocher war nach einer Woche kaputt, das will ich nicht noch einmal.",
    "Ich habe The Lord of the Rings gelesen und fand es leider viel zu lang.",
    "NO FUNCIONA BIEN Y EL SERVICIO AL CLIENTE NUNCA RESPONDE",
    "Het is een goed product, maar de levering was erg traag.",
    "Sản phẩm rất tệ",
    "Чайник сломался через неделю.",
    "质量太差了，再也不买了！",
    "iPhone 15 Pro 太差了",
    "very good 但是电池两天就坏了根本不能用",
    "最悪",
    "สินค้าแย่มาก",
    "बहुत खराब",
]
PLAINLY_ENGLISH = [
    *["", " ", "👍👍", "5/5", "ok", "Meh", "A+++", "n/a", "10 µF", "ಠ_ಠ", "¯\\_(ツ)_/¯"],
    *["Great product", "Arrived broken", "Terrible", "Fast delivery", "I didn’t care for it."],
    *["ＧＲＥＡＴ ＰＲＯＤＵＣＴ", "omg luv it", "kinda mid ngl", "Try the 小笼包 here"],
    *["Tasty pollo asado", "Spaghetti alla carbonara was cold", "Loved the coq au vin"],
    "https://example.com/de/produkte/wasserkocher-aus-edelstahl",
]
ODD_ENGLISH = [
    *["Samsung Galaxy S21 Ultra", "Le Creuset", "Nespresso Vertuo", "Volkswagen Golf GTI"],
    *["absolutly terible servise", "recieved damagd", "dis slaps fr fr"],
    "Crème brûlée: superb, creamy, delicious",
    "Soggy tacos al pastor",
]


@pytest.mark.parametrize("text", FOREIGN)
def test_other_languages_are_caught(text):
    assert is_foreign(text)


@pytest.mark.parametrize("text", PLAINLY_ENGLISH + ODD_ENGLISH)
def test_english_and_wordless_texts_pass(text):
    assert not is_foreign(text)


def test_plain_english_and_other_scripts_load_no_model():
    script = (
        "import sys; from l2pg.data.language import is_foreign;"
        f"[is_foreign(text) for text in {[*PLAINLY_ENGLISH, '质量太差了']!a}];"
        "sys.exit('py3langid' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


def test_threads_agree():
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(is_foreign, (FOREIGN + ODD_ENGLISH) * 10))
    assert answers == ([True] * len(FOREIGN) + [False] * len(ODD_ENGLISH)) * 10


@settings(derandomize=True, deadline=None)
@given(st.text(st.characters(exclude_categories=())))
def test_any_text_gets_an_answer(text):
    assert isinstance(is_foreign(text), bool)


@settings(derandomize=True, deadline=None)
@given(st.text(st.characters(categories=["Nd", "P", "Zs"]) | st.sampled_from("👍😡❤★")))
def test_a_text_without_letters_is_never_foreign(text):
    assert not is_foreign(text)


def test_nine_in_ten_foreign_texts_are_caught():
    path = Path(__file__).parents[2] / "benchmarks" / "accuracy" / "languages.tsv"
    with path.open(encoding="utf-8") as file:
        texts = [row["text"] for row in csv.DictReader(file, delimiter="\t")]
    assert sum(map(is_foreign, texts)) >= 0.9 * len(texts)


def test_real_sentences_hardly_ever_look_foreign(shared_data):
    paths = shared_data.glob("sentences10/*.train.tsv")
    texts = [text for path in paths for text in read_labelled(path).texts]
    assert sum(map(is_foreign, texts)) < 0.003 * len(texts)


@pytest.mark.parametrize("name", ["alexa_reviews.csv", "amazon_alexa.tsv"])
def test_only_the_spanish_reviews_of_a_real_export_are_foreign(shared_data, name):
    flagged = list(filter(is_foreign, read_labelled(shared_data / "exports" / name).texts))
    assert len(flagged) >= 9
    assert all(re.search(r"(?i)\b(es|el|la|las|habla)\b", text) for text in flagged)


def test_the_identifier_is_kept_unpacked_and_made_again_if_damaged(tmp_path, monkeypatch):
    def ranking():
        return language._identifier.__wrapped__().rank(" das ist kaputt ")

    monkeypatch.setenv("L2PG_CACHE", str(tmp_path))
    expected = ranking()
    [path] = tmp_path.iterdir()
    with path.open("r+b") as file:
        file.seek(100_000)
        file.write(b"damage")
    assert ranking() == expected
    monkeypatch.setattr("py3langid.langid.LanguageIdentifier.from_model_file", None)
    assert ranking() == expected
