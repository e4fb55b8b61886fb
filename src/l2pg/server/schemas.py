"""The JSON that goes in and out, as the OpenAPI document shows it."""

from pydantic import BaseModel, ConfigDict, Field

from l2pg.learning.changes import MAX_NAME_CHARACTERS
from l2pg.learning.outcomes import DomainInfo
from l2pg.models.cascade import Effort, Terms
from l2pg.models.explanation import Phrase
from l2pg.models.predictions import Mention


class PredictRequest(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    texts: list[str | None] = Field(fail_fast=True, examples=[["It boils fast and pours well."]])
    domain: str | None = Field(
        None, max_length=MAX_NAME_CHARACTERS, description="Default: what all domains share."
    )
    explain: bool = Field(False, description="Add the phrases that decided each prediction.")
    aspects: list[str] | None = Field(
        None,
        fail_fast=True,
        description="Subjects to look for in every text, such as price:cost|value.",
    )
    terms: list[str | None] | None = Field(
        None, fail_fast=True, description="For each text, the aspect whose sentiment is wanted."
    )
    any_language: bool = Field(
        False, description="Give an English-only encoder the texts in other languages too."
    )
    effort: Effort = Field(
        "normal", description="How soon a text may stop at an early stage. high uses only the last."
    )


class Result(BaseModel):
    """A blank or unreadable text gets nulls. `explain` adds `explanation`, `text` and `phrases`.

    There is a `p_` field for each of the domain's classes, and one for each theme or named aspect.
    """

    model_config = ConfigDict(extra="allow")

    prediction: str | None
    confidence: float | None
    p_negative: float | None = None
    p_neutral: float | None = Field(None, description="Only for a domain with that class.")
    p_positive: float | None = None
    expected_rating: float | None = Field(None, description="Only where the classes are ratings.")
    explanation: str | None = None
    text: str = Field("", description="The text as it was scored: stripped, and in form NFC.")
    phrases: list[Phrase] = Field([], description="Offsets count the code points of `text`.")
    note: str | None = Field(description="Why an unreadable text has no prediction.")


class Results(BaseModel):
    results: list[Result]
    mentions: list[dict[str, Mention]] = Field(
        [], description="With `explain`: for each text, the clause that speaks of each theme."
    )
    notices: list[str] = Field(
        [], description="What answered if `domain` was left out, and totals of unreadable texts."
    )


class Domains(BaseModel):
    shared: bool = Field(description="Whether a request may leave out `domain`.")
    shared_stages: list[str] = Field(description="The stages that answer such a request.")
    domains: list[DomainInfo]


class Class(BaseModel):
    name: str
    tone: str | None = Field(description="negative for an unhappy class, positive for a happy one.")


class Domain(BaseModel):
    """What a domain answers with, and what it must be asked."""

    classes: list[Class] = Field(description="From the unhappiest to the happiest.")
    rated: bool = Field(description="Whether the classes are ratings.")
    terms: Terms = Field(description="Whether a request may, or must, give `terms`.")
    stages: list[str]


class Problem(BaseModel):
    detail: str
