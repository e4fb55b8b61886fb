"""The JSON that goes in and out, as the OpenAPI document shows it."""

from pydantic import BaseModel, ConfigDict, Field

from l2pg.inference import Phrase
from l2pg.store import DomainInfo
from l2pg.store.changes import MAX_NAME_CHARACTERS


class PredictRequest(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    texts: list[str | None] = Field(fail_fast=True, examples=[["It boils fast and pours well."]])
    domain: str | None = Field(
        None, max_length=MAX_NAME_CHARACTERS, description="Default: what all domains share."
    )
    explain: bool = Field(False, description="Add the phrases that decided each prediction.")
    any_language: bool = Field(False, description="Answer even for text that is not English.")


class Result(BaseModel):
    """A blank text gets nulls. The last three fields come only with `explain`."""

    prediction: str | None
    confidence: float | None
    p_negative: float | None = None
    p_neutral: float | None = Field(None, description="Only for a domain with that class.")
    p_positive: float | None = None
    explanation: str | None = None
    text: str = Field("", description="The text as it was scored: stripped, and in form NFC.")
    phrases: list[Phrase] = Field([], description="Offsets count the code points of `text`.")


class Results(BaseModel):
    results: list[Result]


class Domains(BaseModel):
    shared: bool = Field(description="Whether a request may leave out `domain`.")
    domains: list[DomainInfo]


class Problem(BaseModel):
    detail: str
