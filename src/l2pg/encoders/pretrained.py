"""Load a pretrained encoder in PyTorch, cut to the layers that we use."""

from pathlib import Path
from typing import Any

import torch
import transformers
from tokenizers import Tokenizer

from l2pg.encoders.spec import EncoderSpec
from l2pg.errors import EncoderError

FAMILIES = ("bert", "roberta", "xlm-roberta", "distilbert", "t5")
# T5's vectors are this much smaller than those that the learning rates were set for.
# Stored weights assume it, so another value needs a new store format.
_T5_GAIN = 4


class TokenVectors(torch.nn.Module):
    """Token ids in, the last kept layer's vectors out."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model
        self.config = model.config

    def forward(self, input_ids: torch.Tensor, attention_mask: torch.Tensor) -> torch.Tensor:
        hidden: torch.Tensor = self.model(input_ids=input_ids, attention_mask=attention_mask)[0]
        return hidden * _T5_GAIN if self.config.model_type == "t5" else hidden

    @property
    def positions(self) -> int:
        """How many tokens fit. RoBERTa's positions start after its padding index."""
        reserved = self.config.pad_token_id + 1 if "roberta" in self.config.model_type else 0
        return int(getattr(self.config, "max_position_embeddings", 512) - reserved)


def load_model(folder: Path, spec: EncoderSpec) -> TokenVectors:
    """Load safetensors weights into the library's own classes; remote code never runs."""
    transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    try:
        config = transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False)
        if config.model_type not in FAMILIES:
            raise ValueError(f"its type is {config.model_type}, not {', '.join(FAMILIES)}")
        if spec.layers:
            config.num_hidden_layers = spec.layers
        loader: Any = (
            transformers.T5EncoderModel if config.model_type == "t5" else transformers.AutoModel
        )
        model, report = loader.from_pretrained(
            folder,
            config=config,
            attn_implementation="eager",
            dtype=torch.float32,
            use_safetensors=True,
            trust_remote_code=False,
            output_loading_info=True,
        )
        if missing := [key for key in report["missing_keys"] if "pooler" not in key]:
            raise ValueError(f"its weights lack {min(missing)}")
    except (OSError, ValueError) as error:
        raise EncoderError(f"Cannot use '{spec.model}' as an encoder: {error}") from error
    return TokenVectors(model).eval()


def load_tokenizer(folder: Path) -> Tokenizer:
    """The model's tokenizer, without the padding and truncation that some files switch on."""
    try:
        wrapper = transformers.AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
    except (OSError, ValueError) as error:
        raise EncoderError(f"Cannot load the tokenizer in {folder}: {error}") from error
    tokenizer: Tokenizer = wrapper.backend_tokenizer
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer
