"""Text to token ids, with each kind of tokenizer."""

import json
import string
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from l2pg.encoders import BAG_OF_WORDS, MAX_TOKENS, SCRATCH, load_encoder, resolve, windows
from l2pg.encoders.tokenizer import build_tokenizer
from l2pg.encoders.windows import WindowReader

MARKS = ["<s>", "<pad>", "</s>", "<unk>", "<extra_id_0>", "[CLS]", "[SEP]", "[UNK]", "[MASK]"]
LETTERS = list(string.ascii_letters + string.digits + "<>[]/_:")


def unigram(folder):
    """Its marks are its likeliest pieces, as in T5, and one is not declared special."""
    pieces = [(mark, 0.0) for mark in MARKS] + [(piece, -5.0) for piece in ["▁", "▁a", *LETTERS]]
    tokenizer = Tokenizer(models.Unigram(pieces, MARKS.index("<unk>")))
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    tokenizer.post_processor = processors.TemplateProcessing("$A </s>", None, [("</s>", 2)])
    tokenizer.add_special_tokens(MARKS[:4])
    tokenizer.add_tokens(["<extra_id_0>", "kettle"])
    tokenizer.save(str(folder / "tokenizer.json"))


def word_pieces(folder):
    words = [*MARKS, *LETTERS, *(f"##{letter}" for letter in LETTERS)]
    (folder / "vocab.txt").write_text("\n".join(words))


def byte_pairs(folder):
    words = [*MARKS, *sorted(pre_tokenizers.ByteLevel.alphabet()), "Ġa"]
    (folder / "vocab.json").write_text(json.dumps({word: i for i, word in enumerate(words)}))
    (folder / "merges.txt").write_text("#version: 0.2\nĠ a\n", encoding="utf-8")


def places(reader, text):
    [located], [plain] = reader.locate([text]), reader.windows([text])
    assert [ids.tolist() for ids in located.windows] == [ids.tolist() for ids in plain]
    return [(start, end) if end else None for start, end in located.places.tolist()]


def make_reader(folder, prefix=""):
    tokenizer, unknown = build_tokenizer(folder)
    tokenizer.save(str(folder / "built.json"))
    return WindowReader(folder / "built.json", prefix, 40, unknown)


@pytest.fixture(scope="module", params=[unigram, word_pieces, byte_pairs])
def reader(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tokenizer")
    request.param(folder)
    return make_reader(folder, "q: ")


@pytest.mark.parametrize("mark", MARKS)
def test_no_text_spells_a_control_token(reader, mark):
    ((plain,), *marked) = reader.windows(["a", mark, f"a {mark} b", f"a{mark}{mark}"])
    expected = [token for token in plain if token < len(MARKS)]
    assert expected
    for (ids,) in marked:
        assert [token for token in ids if token < len(MARKS)] == expected
        assert len(ids) >= len(plain) + 2


def test_an_added_word_keeps_its_id(tmp_path):
    unigram(tmp_path)
    expected = Tokenizer.from_file(str(tmp_path / "tokenizer.json")).encode("kettle").ids
    assert make_reader(tmp_path).windows(["kettle"])[0][0].tolist() == expected


def test_spaces_are_no_tokens_of_a_unigram_model(tmp_path):
    unigram(tmp_path)
    np.testing.assert_array_equal(*make_reader(tmp_path).windows(["a b", " a \n  b "]))


@pytest.mark.parametrize(("save", "kind"), [(word_pieces, "Bert"), (byte_pairs, "Roberta")])
@pytest.mark.parametrize("settings", [{}, {"do_lower_case": False, "add_prefix_space": True}])
def test_bare_vocabularies_are_read_as_transformers_reads_them(tmp_path, save, kind, settings):
    transformers = pytest.importorskip("transformers")
    save(tmp_path)
    (tmp_path / "tokenizer_config.json").write_text(json.dumps(settings))
    text = "A Cafe: a b"
    expected = getattr(transformers, f"{kind}Tokenizer").from_pretrained(tmp_path)(text).input_ids
    assert make_reader(tmp_path).windows([text])[0][0].tolist() == expected


@given(
    st.lists(st.text("ab<é👍\ud800", min_size=1, max_size=4)), st.sampled_from([" ", "  ", "\n"])
)
def test_reading_in_pieces_changes_nothing(reader, words, gap):
    text = gap.join(words)
    (whole,), spans = reader.windows([text]), places(reader, text)
    assert sum(map(len, whole)) == len(spans)
    assert max(map(len, whole)) <= 40
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(windows, "PIECE_CHARACTERS", 12)
        pieced = reader.windows(["other", text])[1]
        assert [ids.tolist() for ids in pieced] == [ids.tolist() for ids in whole]
        assert len(places(reader, text)) == len(spans)


def test_a_long_text_is_read_whole(tiny):
    encoder = load_encoder(replace(resolve(tiny), prefix="this film "))
    text = " ".join(["good", "awful", "film"] * 1000)
    spans, (parts,) = places(encoder, text), encoder.windows([text])
    assert " ".join(text[start:end] for start, end in filter(None, spans)) == text
    assert sum(map(len, parts)) == len(spans) == 3000 + 4 * 50
    assert len({(*ids[:3], ids[-1]) for ids in parts}) == 1


def test_emoji_are_read_by_name(tiny):
    encoder = load_encoder(resolve(tiny))
    np.testing.assert_array_equal(*encoder.windows(["so 👍", "so thumbs up sign"]))
    assert places(encoder, "so 👍")[2:5] == [(3, 4)] * 3


@pytest.mark.parametrize("spec", [None, SCRATCH, BAG_OF_WORDS])
def test_the_token_limit_is_exact(tiny, spec):
    encoder, most = load_encoder(spec or resolve(tiny)), "good " * MAX_TOKENS
    assert [bool(parts) for parts in encoder.windows([most, most + "good", ""])] == [1, 0, 1]


def test_a_flood_of_emoji_is_refused_after_a_few_pieces(tiny, monkeypatch):
    encoder, sizes, name = load_encoder(resolve(tiny)), [], windows._name_symbols
    monkeypatch.setattr(windows, "_name_symbols", lambda run: sizes.append(len(run)) or name(run))
    assert encoder.windows(["👍" * 999_999]) == [[]]
    assert max(sizes) <= windows.PIECE_CHARACTERS
    assert sum(sizes) <= MAX_TOKENS / 3 + windows.PIECE_CHARACTERS
    assert places(encoder, "👍" * 999_999) == []
