"""Learning alone with few parameters: logistic regression on the mean of a text's vectors."""

from dataclasses import dataclass

from l2pg.encoders import EncoderSpec
from l2pg.errors import InputError
from l2pg.learning.lesson import Lesson
from l2pg.learning.settings import Settings

PROBE = "linear"


@dataclass(frozen=True)
class Probe:
    """The probe that `learn` compares with, as a method of its own."""

    settings: Settings

    def encoders(self, chosen: EncoderSpec) -> list[EncoderSpec]:
        if not chosen.frozen:
            raise InputError(f"{PROBE} needs a frozen encoder, and {chosen.name} is none.")
        return [chosen]

    def arrange(self, lesson: Lesson) -> Lesson:
        return lesson
