"""Learning in two halves: slow encoding needs no lock, and training needs the latest state."""

from dataclasses import dataclass, replace
from typing import Any

from l2pg.arrays import Array
from l2pg.errors import InputError
from l2pg.evaluation.assessment import learn_and_assess
from l2pg.evaluation.swapped import refuse_swapped
from l2pg.inference import LanguageCheck
from l2pg.methods import Memory, Task
from l2pg.store.changes import borrowers, check_removal, find_domain, forget, open_method
from l2pg.store.encoding import encode_anchors, encode_task
from l2pg.store.manifest import Contents
from l2pg.store.reports import DomainInfo, LearnReport
from l2pg.tables import Labelled


@dataclass(frozen=True)
class Request:
    """What `Store.learn` was asked to do."""

    name: str
    rows: Labelled
    private: bool = False
    add: bool = False
    replace: bool = False
    trust_labels: bool = False
    any_language: bool = False
    device: str = "cpu"


def screen(contents: Contents, request: Request) -> None:
    """Refuse what can be refused before any model is loaded."""
    _check(contents, request)
    if not request.any_language:
        LanguageCheck(contents.encoder).check(request.rows.texts)


def prepare(contents: Contents, request: Request) -> tuple[Task, Array]:
    """Encode the rows, and give the task and which of them it holds."""
    task, used = encode_task(request.name, request.rows, contents.encoder, request.device)
    if request.add:
        task = replace(task, anchors=encode_anchors(contents.encoder, request.device))
    return task, used


def check_labels(contents: Contents, request: Request, task: Task) -> None:
    if not request.trust_labels:
        refuse_swapped(contents.memory, task, adding=request.add)


def learn(
    contents: Contents, request: Request, task: Task, used: Array
) -> tuple[Memory, LearnReport]:
    _check(contents, request)  # Another writer may have come first.
    method, memory, name, rows = (
        open_method(contents, request.device),
        contents.memory,
        request.name,
        request.rows,
    )
    private = request.private or (name in memory.domains and memory.domains[name].private)
    rebuilt = borrowers(memory, name) if request.replace else []
    if request.replace:
        memory = forget(method, memory, name)
    memory, assessment = learn_and_assess(method, memory, replace(task, private=private))
    domain = memory.domains[name]
    # After a small addition, the earlier scores still say more than the new ones.
    scores = max(assessment.scores, domain.scores, key=_held_out_rows)
    domain = replace(domain, scores=scores, label_mapping=rows.mapping.to_json())
    report = LearnReport(
        domain=DomainInfo.of(name, domain),
        rows=len(used),
        rows_given=len(rows.texts),
        scores=assessment.scores,
        doubted_rows=[rows.row_numbers[used[position]] for position in assessment.doubted],
        rebuilt=rebuilt,
        notices=rows.notices(),
    )
    return memory.with_domain(name, domain), report


def _check(contents: Contents, request: Request) -> None:
    """Everything that can be refused without encoding a text."""
    name, method = request.name, open_method(contents, "cpu")
    if request.add and request.replace:
        raise InputError("Choose --add or --replace, not both.")
    if request.add or request.replace:
        earlier = find_domain(contents, name)
        if request.add and request.private and not earlier.private:
            raise InputError(
                f"Other domains may already have borrowed from '{name}'. To make it private, "
                "learn it again with --replace --private."
            )
    elif name in contents.memory.domains:
        raise InputError(
            f"The store already has a domain '{name}'. Give it more rows with --add, learn it "
            "afresh with --replace, or choose another name."
        )
    if request.replace:
        check_removal(contents, name)
    if request.private and not method.separable:
        raise InputError(
            f"The method {contents.method} mixes all domains together, so it cannot keep one "
            "private. The default method, l2pg-merge, can."
        )
    if not request.add and len(set(request.rows.labels)) < 2:
        raise InputError(
            f"Every label is {request.rows.labels[0]}. A new domain needs at least two classes."
        )


def _held_out_rows(scores: Any) -> int:
    return max(
        (scores[case]["rows"] for case in ("alone", "transfer") if case in scores), default=0
    )
