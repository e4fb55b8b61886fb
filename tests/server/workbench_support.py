"""A user of the workbench, without the browser."""

import time
from contextlib import ExitStack, contextmanager
from itertools import product

import httpx
from support import WORDS

from l2pg.server.workbench import Workbench

_SAID = {
    "delivery": ["The delivery was {}", "The parcel came {} by courier", "Shipping was {}"],
    "battery": ["The battery life is {}", "Charging the battery is {}", "The battery is {}"],
    "price": ["The price is {}", "The cost and the price are {}", "Value for money is {}"],
}
_VERDICTS = ["terrible", "awful", "very poor", "great", "excellent"]
_ENDINGS = [".", " again.", " this year.", ", I must say."]


def true_label(text):
    return next(name for name, words in WORDS.items() if set(words) & set(text.split()))


def subjects():
    """Made-up reviews that the real encoder can sort, and the subject of each."""
    return {
        frame.format(verdict) + ending: subject
        for subject, frames in _SAID.items()
        for frame, verdict, ending in product(frames, _VERDICTS, _ENDINGS)
    }


@contextmanager
def workbenches():
    """Gives a function that opens a workbench for a `User`, and closes the one before."""
    with ExitStack() as stack:

        def start(*arguments, **options):
            stack.close()
            return stack.enter_context(User(stack.enter_context(Workbench(*arguments, **options))))

        yield start


class User(httpx.Client):
    def __init__(self, workbench):
        super().__init__(base_url=workbench.url, timeout=60, trust_env=False)
        self.workbench = workbench

    def state(self, view="state", **asked):
        return self.get(view, params=asked).raise_for_status().json()

    def until(self, wanted, view="state", **asked):
        for _ in range(2000):
            if wanted(state := self.state(view, **asked)):
                return state
            time.sleep(0.03)
        raise AssertionError(state)

    def answer(self, review, label):
        return self.post(
            "label", json={"key": review["key"], "label": label, "was": review["label"]}
        )

    def label(self, count, by=true_label):
        """Label the next reviews, and give them."""
        shown = []
        for _ in range(count):
            shown.append(review := self.until(lambda state: state["finished"])["review"])
            self.answer(review, by(review["text"])).raise_for_status()
        return shown

    def relabel(self, review, label):
        self.answer(self.state(at=review["key"])["review"], label).raise_for_status()

    def unsaved(self):
        return self.state("status")["unsaved"]["labels"]

    def save(self, found=False):
        self.post("save", json={"found": found}).raise_for_status()
        return self.until(lambda state: not state["saving"], "status")["outcome"]

    def themes(self, **asked):
        """The themes view, once its counts have caught up."""
        state = self.until(
            lambda s: s["fault"] or (s["themes"] is not None and not s["busy"]), "themes", **asked
        )
        assert not state["fault"]
        return state

    def counts(self):
        return {theme["name"]: theme["count"] for theme in self.themes()["themes"]}

    def change(self, what, **body):
        return self.post(f"themes/{what}", json=body).raise_for_status().json()["open"]

    def mark(self, what, theme, clause, **body):
        return self.change(what, theme=theme, key=clause["key"], clause=clause["clause"], **body)
