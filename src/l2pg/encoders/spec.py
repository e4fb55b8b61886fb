"""What a store records about its encoder, and the named presets."""

from dataclasses import dataclass, replace

MAX_TOKENS = 300_000  # In one text.


@dataclass(frozen=True)
class EncoderSpec:
    """Everything that decides how a text becomes features.

    `revision` is a hub commit, or for a folder the checksum of its files. `layers` cuts the
    model short. `window` is the most tokens that it reads at once.
    """

    name: str
    model: str | None = None
    revision: str | None = None
    layers: int | None = None
    prefix: str = ""
    window: int = 512
    english_only: bool = False

    @property
    def frozen(self) -> bool:
        """Whether features are a pretrained model's token vectors, rather than word hashes."""
        return self.model is not None

    @property
    def bundled(self) -> bool:
        """Whether it is the model in the package, under whatever name a store knows it."""
        return self.revision == BUNDLED.revision


SCRATCH = EncoderSpec("scratch")
BAG_OF_WORDS = EncoderSpec("bag-of-words")
BUNDLED = EncoderSpec(
    "default",
    "l2pg/encoder-4",
    "bundled:40bde78667238a2dbbbc3ed612b0c8aa2258e0f6b37f3727d96f0c453645a960",  # Its SHA-256.
    window=192,  # As accurate on development rows as 384, and faster.
    english_only=True,
)

PRESETS = {
    spec.name: spec
    for spec in (
        BUNDLED,
        EncoderSpec(
            "e5",
            "intfloat/e5-small-v2",
            "ffb93f3bd4047442299a41ebb6fa998a38507c52",
            layers=9,
            prefix="query: ",
            english_only=True,
        ),
        EncoderSpec(
            "accurate",
            "google/flan-t5-base",
            "7bcac572ce56db69c1ea7c8af255c5d7c9672fc2",
            layers=11,
            prefix="Is this review positive, negative or neutral? ",
            english_only=True,
        ),
        EncoderSpec(
            "multilingual",
            "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
            "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
            layers=9,
        ),
        SCRATCH,
    )
}

TOPICS = EncoderSpec(
    "topics",
    "sentence-transformers/all-MiniLM-L6-v2",
    "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    window=256,
    english_only=True,
)


def topic_encoder(encoder: EncoderSpec) -> EncoderSpec:
    """What tells the subject of the texts that `encoder` reads.

    The layers that suit sentiment are poor for that, unless they were trained for both, as the
    bundled ones were. A model in a folder serves for both, since its user may have no network.
    """
    if encoder.bundled:
        return replace(encoder, name=BUNDLED.name)
    if (encoder.revision or "").startswith("sha256:"):
        return encoder
    if encoder.english_only or not encoder.frozen:
        return TOPICS
    return replace(PRESETS["multilingual"], name="multilingual topics", layers=None, window=256)


def theme_space(encoder: EncoderSpec, foreign: bool) -> EncoderSpec:
    """What tells the topics of a text's clauses. English has one space, whatever the store."""
    return (
        topic_encoder(encoder)
        if foreign and encoder.frozen and not encoder.english_only
        else BUNDLED
    )


def label_topics(encoder: EncoderSpec, rated: bool) -> EncoderSpec:
    """The topic encoder of own labels. Stored heads rest on it, so it is part of the format.

    The bundled encoder's own topics serve for ratings, but tell many subjects apart less well.
    """
    return TOPICS if encoder.bundled and not rated else topic_encoder(encoder)
