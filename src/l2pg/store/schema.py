"""Store format 3: what `store.json` holds. docs/store.md describes it.

A released format never changes. A new field with a default needs a new version too, since an
older release would drop it on its next write.
"""

from datetime import date
from typing import Annotated, Literal, NotRequired, TypeAlias, TypedDict

from msgspec import Meta, Struct

from l2pg.models.themes import Rule

FORMAT = 3

Checksum: TypeAlias = Annotated[str, Meta(pattern=r"^[0-9a-f]{64}\Z")]  # It names a tensor file.
Count: TypeAlias = Annotated[int, Meta(ge=0)]
Share: TypeAlias = Annotated[float, Meta(ge=0, le=1)]
Temperature: TypeAlias = Annotated[float, Meta(gt=0)]


class Record(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    pass


class Summary(TypedDict):
    rows: Count
    accuracy: Share
    accuracy_interval: list[float]
    macro_f1: Share
    macro_f1_interval: list[float]
    mean_absolute_error: NotRequired[float]
    confusion: NotRequired[dict[str, dict[str, Count]]]


class Scores(TypedDict, total=False):
    labels: Count
    verdict: str
    random: bool
    stages: dict[str, Count]
    no_labels: Summary
    before: Summary
    alone: Summary
    transfer: Summary
    rejected: Summary


class Encoder(Record, frozen=True):
    name: str
    model: str | None
    revision: str | None
    layers: Annotated[int, Meta(gt=0)] | None
    prefix: str
    window: Annotated[int, Meta(gt=0)]
    english_only: bool


class Fit(Record, frozen=True):
    """`counts` follow the domain's label set."""

    counts: tuple[Count, ...]
    temperature: Temperature
    classifier: Checksum | None = None
    contribution: Checksum | None = None


class Track(Record, frozen=True):
    encoder: Encoder
    base: Checksum | None = None
    shared: Checksum | None = None
    general: Fit | None = None
    sure: Share = 0.0
    fallback: bool = False
    retired: bool = False


class Distilled(Record, frozen=True):
    weights: Checksum
    temperature: Temperature
    sure: dict[Literal["low", "normal", "high"], Share]


class LabelSet(Record, frozen=True):
    names: Annotated[tuple[str, ...], Meta(min_length=2)]
    ratings: tuple[float, ...] | None = None
    unhappy: tuple[str, ...] = ()
    happy: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.ratings and len(self.ratings) != len(self.names):
            raise ValueError("the ratings do not match the label set")
        if not {*self.unhappy, *self.happy} <= set(self.names):
            raise ValueError("a tone is of no class of the label set")


class Themes(Record, frozen=True):
    """The tensors have a row for each rule. A rule's fields are part of the format."""

    rules: tuple[Rule, ...]
    space: Encoder
    weights: Checksum
    contribution: Checksum | None = None
    borrowed_from: tuple[str, ...] = ()


class Domain(Record, frozen=True):
    """`fits` go by the encoder's name. `history` holds earlier versions, oldest first."""

    label_set: LabelSet
    fits: dict[str, Fit]
    scores: Scores
    private: bool = False
    public: bool = False
    rebuilt: bool = False
    retired: bool = False
    borrowed_from: tuple[str, ...] = ()
    label_mapping: dict[str, str] | None = None
    distilled: Distilled | None = None
    learned: date | None = None
    changed: date | None = None
    lessons: tuple[str, ...] = ()
    themes: Themes | None = None
    history: "tuple[Domain, ...]" = ()
    kind: Literal["sentiment", "labels", "aspects"] = "sentiment"

    def __post_init__(self) -> None:
        if any(len(fit.counts) != len(self.label_set.names) for fit in self.fits.values()):
            raise ValueError("the counts do not match the label set")


class Manifest(Record, frozen=True):
    """`checksum` is the SHA-256 of all the other fields, as `json.dumps` writes them."""

    format: Literal[3]
    method: str
    predict_only: bool
    tracks: Annotated[tuple[Track, ...], Meta(min_length=1)]
    domains: dict[str, Domain]
    checksum: Checksum | None = None

    def __post_init__(self) -> None:
        encoders = {track.encoder.name for track in self.tracks}
        if not all(domain.fits.keys() <= encoders for domain in self.domains.values()):
            raise ValueError("a domain names an encoder that the store lacks")
