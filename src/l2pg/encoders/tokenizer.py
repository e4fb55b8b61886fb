"""Build a model's tokenizer from its files, so that no text can spell a control token."""

import json
import re
from pathlib import Path
from typing import Any

from tokenizers import Tokenizer, pre_tokenizers, processors
from tokenizers.implementations.bert_wordpiece import BertWordPieceTokenizer
from tokenizers.implementations.byte_level_bpe import ByteLevelBPETokenizer

_MARKUP = re.compile(r"</?\w+>|\[\w+\]")


def build_tokenizer(folder: Path) -> tuple[Tokenizer, int | None]:
    """The tokenizer, and the id that it gives to what it does not know."""
    try:
        tokenizer = _read(folder)
    except Exception as error:  # The library raises bare exceptions.
        raise ValueError(f"it has no usable tokenizer ({error})") from error
    # Some published files switch these on.
    tokenizer.no_padding()
    tokenizer.no_truncation()
    if isinstance(tokenizer.pre_tokenizer, pre_tokenizers.Metaspace):
        # As in SentencePiece itself, a space is part of the next word and never a token.
        steps = [pre_tokenizers.WhitespaceSplit(), tokenizer.pre_tokenizer]
        tokenizer.pre_tokenizer = pre_tokenizers.Sequence(steps)
    description = json.loads(tokenizer.to_str())
    model = description["model"]
    unknown = model.get("unk_id", tokenizer.token_to_id(model.get("unk_token") or "<unk>"))
    controls = _control_tokens(description)
    if not tokenizer.get_vocab().keys() - controls:
        raise ValueError("it has no usable tokenizer (its vocabulary holds no words)")
    _hide(description, controls)
    return Tokenizer.from_str(json.dumps(description)), unknown


def _read(folder: Path) -> Any:
    if (folder / "tokenizer.json").is_file():
        return Tokenizer.from_file(str(folder / "tokenizer.json"))
    path = folder / "tokenizer_config.json"
    settings = json.loads(path.read_bytes()) if path.is_file() else {}
    if (folder / "vocab.txt").is_file():
        return BertWordPieceTokenizer(
            str(folder / "vocab.txt"),
            lowercase=settings.get("do_lower_case", True),
            strip_accents=settings.get("strip_accents"),
            handle_chinese_chars=settings.get("tokenize_chinese_chars", True),
        )
    if (folder / "vocab.json").is_file() and (folder / "merges.txt").is_file():
        spaced = settings.get("add_prefix_space", False)
        tokenizer = ByteLevelBPETokenizer(
            str(folder / "vocab.json"), str(folder / "merges.txt"), add_prefix_space=spaced
        )
        end, start = ((mark, tokenizer.get_vocab()[mark]) for mark in ("</s>", "<s>"))
        tokenizer.post_processor = processors.RobertaProcessing(end, start, True, spaced)
        return tokenizer
    raise FileNotFoundError("it needs tokenizer.json, vocab.txt, or vocab.json with merges.txt")


def _control_tokens(description: dict[str, Any]) -> set[str]:
    """Files do not always mark these as special, so whatever looks like one counts too."""
    added = description["added_tokens"]
    names = [*_names(description["model"]), *(token["content"] for token in added)]
    return {token["content"] for token in added if token["special"]} | {
        name for name in names if _MARKUP.fullmatch(name)
    }


def _names(model: dict[str, Any]) -> list[str]:
    return [name for name, _ in model["vocab"]] if model["type"] == "Unigram" else model["vocab"]


def _hide(description: dict[str, Any], controls: set[str]) -> None:
    """Keep every id, but put a space in these tokens' names: no word that is looked up has one."""

    def hidden(name: str) -> str:
        return f" {name}" if name in controls else name

    model = description["model"]
    if model["type"] == "Unigram":
        model["vocab"] = [[hidden(name), score] for name, score in model["vocab"]]
    else:
        model["vocab"] = {hidden(name): token for name, token in model["vocab"].items()}
        model["unk_token"] = hidden(model["unk_token"])
    for token in description["added_tokens"]:  # `WindowReader` never matches the special ones.
        token |= {"content": hidden(token["content"]), "special": token["content"] in controls}
