"""A set of themes, and the one matcher: a linear rule for each, over a clause's topic and words."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, TypeAlias

import msgspec
import numpy as np
import safetensors.numpy

from l2pg.arrays import Array, Tensors
from l2pg.data.cells import fold, listed
from l2pg.encoders import EncoderSpec
from l2pg.errors import InputError
from l2pg.models.aspects import theme_name
from l2pg.models.clause_table import ClauseTable
from l2pg.models.cues import Cue, cue_scores
from l2pg.models.topics import unit

Origin: TypeAlias = Literal["found", "named", "learned"]
#: Of held-out reviews: the hits, the false alarms and the misses.
Tally: TypeAlias = tuple[int, int, int]

# The tensors. All but the centre have a row for each rule: its weights for a clause's point, then
# its gain for the cues, then its bias.
CENTRE, RULES, LOANS = "centre", "rules", "loans"
START, OWN = "start", "own"

_GRID = 4096  # Sums of products of multiples of its inverse are exact, in any order.
_SILENT = -5.0
_CHUNK = 4096  # Clauses.


@dataclass(frozen=True)
class Rule:
    """What is known of one rule, beside its weights. It counts towards `theme`, unless dropped.

    It lends and borrows under `name`, which differs from `theme` only after a merge. People have
    judged so many `rows`, and said yes to `examples`. Codes under a name that it had `formerly`
    still count for it. `alone` is what `held_out` would be without any loan.
    """

    name: str
    theme: str
    hints: tuple[str, ...] = ()
    origin: Origin = "named"
    dropped: bool = False
    cues: tuple[Cue, ...] = ()
    rows: int = 0
    examples: int = 0
    formerly: tuple[str, ...] = ()
    lent: bool = False
    held_out: Tally | None = None
    alone: Tally | None = None


@dataclass(frozen=True, eq=False)
class Themes:
    """Each rule stands alone, so a theme's counts change only when its own rule does.

    `weights` predict: the `centre` of the space, the `rules`, and the `loans` that went into them.
    The `contribution` depends on no other domain: each rule at its `start`, and as the domain's
    `own` rows made it.
    """

    rules: tuple[Rule, ...]
    space: EncoderSpec
    weights: Tensors
    contribution: Tensors = field(default_factory=dict)
    borrowed_from: tuple[str, ...] = ()

    @classmethod
    def empty(cls, space: EncoderSpec, centre: Array) -> "Themes":
        none = np.zeros((0, len(centre) + 2), np.float32)
        return cls((), space, {CENTRE: centre, RULES: none, LOANS: none}, {START: none, OWN: none})

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(rule.theme for rule in self.rules if not rule.dropped))

    @property
    def dropped(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(rule.theme for rule in self.rules if rule.dropped))

    @property
    def fixed_space(self) -> EncoderSpec | None:
        """None while there are only names, which can be made into rules in any space."""
        return self.space if any(rule.origin != "named" for rule in self.rules) else None

    def spelled(self, name: str) -> str | None:
        """The theme that has this name, in whatever case."""
        return next((each for each in self.names if fold(each) == fold(name)), None)

    def places(self, name: str) -> list[int]:
        """The rows of a theme's rules."""
        if not (found := self.spelled(name)):
            known = listed(self.names) if self.names else "none"
            raise InputError(f"There is no theme '{name}'. The themes are: {known}.")
        return [i for i, rule in enumerate(self.rules) if rule.theme == found and not rule.dropped]

    def rules_of(self, name: str) -> list[Rule]:
        return [self.rules[place] for place in self.places(name)]

    def points(self, table: ClauseTable) -> Array:
        """What the rules weigh: each clause's topic, as seen from the centre."""
        return unit(table.topics - self.weights[CENTRE])

    def strengths(self, table: ClauseTable) -> Array:
        """Logits, with a row for each clause and a column for each name. Above zero is a match."""
        by_rule = self.rule_strengths(table)
        strengths = np.full((len(table), len(names := self.names)), -np.inf, np.float32)
        for column, rule in zip(by_rule.T, self.rules, strict=True):
            if not rule.dropped:
                place = names.index(rule.theme)
                strengths[:, place] = np.maximum(strengths[:, place], column)
        return strengths

    def rule_strengths(self, table: ClauseTable) -> Array:
        """The same with a column for each rule. A clause's depend on it alone, to the last bit."""
        cues = [rule.cues for rule in self.rules]
        strengths = np.empty((len(table), len(self.rules)), np.float32)
        for start in range(0, len(table), _CHUNK):
            part = table.take(rows := slice(start, start + _CHUNK))
            said = cue_scores(cues, part.clauses())
            strengths[rows] = self.weigh(self.grid_points(part), said, part.silent)
        return strengths

    def grid_points(self, table: ClauseTable) -> Array:
        return np.asarray(np.rint(self.points(table) * _GRID), float)

    def weigh(self, grid_points: Array, cues: Array, silent: Array) -> Array:
        """The last step of `rule_strengths`, for a caller that weighs the same clauses often."""
        weights = self.weights[RULES]
        meant = grid_points @ np.rint(weights[:, :-2] * _GRID).T.astype(float) / _GRID**2
        logits: Array = (meant + cues * weights[:, -2] + weights[:, -1]).astype(np.float32)
        logits[silent] = np.minimum(logits[silent], _SILENT)
        return logits

    def fingerprint(self, name: str) -> str:
        """Equal fingerprints mean equal matches. It holds no text."""
        space = replace(self.space, name="")
        digest = hashlib.sha256(repr(space).encode() + self.weights[CENTRE].tobytes())
        for place in self.places(name):
            digest.update(repr(self.rules[place].cues).encode())
            digest.update(self.weights[RULES][place].tobytes())
        return digest.hexdigest()[:32]

    def renamed(self, old: str, new: str) -> "Themes":
        places, new = self.places(old), self.free(new, [old])
        rules = {i: replace(self.rules[i], theme=new) for i in places}
        if len(places) == 1:
            rule = rules[places[0]]
            formerly = (*rule.formerly, rule.name)
            rules = {places[0]: replace(rule, name=new, formerly=formerly)}
        return self.changed(rules)

    def merged(self, names: Sequence[str], new: str) -> "Themes":
        """One theme, which a review has exactly where it had any of these."""
        places = {place for name in names for place in self.places(name)}
        if len(set(map(self.spelled, names))) < 2:
            raise InputError(f"A merge needs two themes or more, and got {listed(names)}.")
        new = self.free(new, names)
        return self.changed({i: replace(self.rules[i], theme=new) for i in places})

    def parted(self, name: str) -> "Themes":
        """A merged theme's parts, under their own names again."""
        parts = {i: self.rules[i] for i in self.places(name)}
        return self.changed(
            {i: replace(rule, theme=self.free(rule.name, [name])) for i, rule in parts.items()}
        )

    def without(self, name: str) -> "Themes":
        """Its rules stay, in silence, so that it is not found again."""
        return self.changed({i: replace(self.rules[i], dropped=True) for i in self.places(name)})

    def only(self, names: Iterable[str]) -> "Themes":
        return self.take([place for name in names for place in self.places(name)])

    def alone(self) -> "Themes":
        """As it would be if it had never borrowed. An export has nothing to go back to."""
        if not self.contribution:
            return self
        own = self.contribution[OWN]
        weights = {CENTRE: self.weights[CENTRE], RULES: own, LOANS: np.zeros_like(own)}
        rules = tuple(replace(rule, lent=False, held_out=rule.alone) for rule in self.rules)
        return replace(self, rules=rules, weights=weights, borrowed_from=())

    def in_memory(self) -> "Themes":
        """It then no longer needs files, which a later writer may delete."""
        return replace(self, weights=dict(self.weights), contribution=dict(self.contribution))

    def for_predicting(self) -> "Themes":
        """In memory, and with no contribution, loans or lenders' names."""
        return Themes(self.rules, self.space, {key: self.weights[key] for key in (CENTRE, RULES)})

    def take(self, places: Sequence[int]) -> "Themes":
        def rows(tensors: Tensors) -> Tensors:
            return {key: a if key == CENTRE else a[list(places)] for key, a in tensors.items()}

        rules = tuple(self.rules[place] for place in places)
        weights, contribution = rows(self.weights), rows(self.contribution)
        return replace(self, rules=rules, weights=weights, contribution=contribution)

    def changed(self, rules: Mapping[int, Rule], /, **rows: Array) -> "Themes":
        """With other rules at these places, and with those rows of the named tensors."""

        def changed(tensors: Tensors) -> Tensors:
            arrays = dict(tensors)
            for key in arrays.keys() & rows.keys():
                arrays[key] = arrays[key].copy()
                arrays[key][list(rules)] = rows[key]
            return arrays if rows else tensors

        return replace(
            self,
            rules=tuple(rules.get(place, rule) for place, rule in enumerate(self.rules)),
            weights=changed(self.weights),
            contribution=changed(self.contribution),
        )

    def extended(self, rules: Sequence[Rule], weights: Array) -> "Themes":
        """With more rules, which start at these weights."""

        def longer(tensors: Tensors) -> Tensors:
            return {
                key: array
                if key == CENTRE
                else np.vstack([array, np.where(key == LOANS, 0, weights)], dtype=np.float32)
                for key, array in tensors.items()
            }

        return replace(
            self,
            rules=(*self.rules, *rules),
            weights=longer(self.weights),
            contribution=longer(self.contribution),
        )

    def to_bytes(self) -> bytes:
        tensors = [safetensors.numpy.save(dict(each)) for each in (self.weights, self.contribution)]
        return msgspec.msgpack.encode((self.rules, self.space, self.borrowed_from, *tensors))

    @classmethod
    def from_bytes(cls, packed: bytes) -> "Themes":
        form = tuple[tuple[Rule, ...], EncoderSpec, tuple[str, ...], bytes, bytes]
        try:
            rules, space, lenders, *tensors = msgspec.msgpack.decode(packed, type=form)
            weights, contribution = map(safetensors.numpy.load, tensors)
        except (msgspec.DecodeError, safetensors.SafetensorError) as error:
            raise InputError(f"These themes are damaged: {error}.") from error
        return cls(rules, space, weights, contribution, lenders)

    def free(self, name: str, replaced: Iterable[str] = ()) -> str:
        """A new name, made clean, unless a theme that is not being `replaced` has it."""
        name = theme_name(name)
        if (taken := self.spelled(name)) and taken not in map(self.spelled, replaced):
            raise InputError(f"There is a theme '{taken}' already. Merge with it, or rename it.")
        return name
