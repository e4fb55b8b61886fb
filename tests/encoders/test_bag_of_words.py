import subprocess
import sys

import numpy as np
import pytest
from support import features_of

from l2pg.encoders import BAG_OF_WORDS, load_encoder
from l2pg.encoders.words import hash_words

ENCODER = load_encoder(BAG_OF_WORDS)


@pytest.mark.parametrize(
    ("text", "features"),
    [
        ("The kettle is GREAT, great!", "kettle great great"),
        ("not very good or cheap, but pretty", "not_good not_cheap pretty"),
        ("Never leaks. Lovely", "not_leaks lovely"),
        ("no fuss; no noise? fine", "not_fuss not_noise fine"),
        ("It doesn’t work", "not_work"),
        ("it doesnt work", "not_work"),
        ("I cannot recommend it", "not_recommend"),
        ("won't boil", "not_boil"),
        ("2 mp3 players for $30", "players"),
        ("très bon café", "très bon café"),
        ("", ""),
        ("It is not... 42 🙂", ""),
    ],
)
def test_features(text, features):
    encoded = features_of(text, BAG_OF_WORDS)
    assert encoded.dtype == np.int64
    assert encoded.tolist() == hash_words(features.split()).tolist()
    assert len(ENCODER.locate([text])[0].places) == len(encoded)


def test_raw_and_tokenised_text_agree():
    raw = "My son's kettle (red) can't boil, and we've returned it."
    tokenised = "my son 's kettle -lrb- red -rrb- ca n't boil , and we 've returned it ."
    expected = hash_words(["son", "kettle", "red", "not_boil", "returned"]).tolist()
    assert (
        features_of(raw, BAG_OF_WORDS).tolist()
        == features_of(tokenised, BAG_OF_WORDS).tolist()
        == expected
    )


def test_spans_point_into_the_original_text():
    text = "  The LID isn't Sturdy."
    assert [text[start:end] for start, end in ENCODER.locate([text])[0].places] == ["LID", "Sturdy"]


def test_encoding_imports_nothing_heavy():
    code = (
        "import sys, l2pg.encoders.bag_of_words;"
        "print(*{'sklearn', 'numba', 'torch'} & set(sys.modules))"
    )
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True)
    assert result.stdout.strip() == b""
