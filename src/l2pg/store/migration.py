"""Read the manifests of earlier formats as today's. Their tensor files serve as they are."""

from typing import Any

from l2pg.data.labels import NEGATIVE, POSITIVE, SENTIMENT, LabelSet
from l2pg.data.own_labels import ratings_of
from l2pg.data.scales import label_key

_STARTER_COUNTS = [480, 340, 480]  # In format 1.
# Format 2 stored no tones. Its readers took them from these names, which may follow "very".
_UNHAPPY = {NEGATIVE, "bad", "complaint", "unhappy", "dissatisfied", "detractor"}
_HAPPY = {POSITIVE, "good", "praise", "happy", "satisfied", "promoter"}


def migrate(manifest: dict[str, Any]) -> dict[str, Any]:
    if manifest["format"] == 1:
        manifest = _from_format_1(manifest)
    if manifest["format"] == 2:
        domains = {name: _from_format_2(each) for name, each in manifest["domains"].items()}
        manifest = manifest | {"format": 3, "domains": domains}
    return manifest


def _from_format_1(old: dict[str, Any]) -> dict[str, Any]:
    def fit(entry: dict[str, Any]) -> dict[str, Any]:
        same = {key: entry[key] for key in ("counts", "temperature", "classifier")}
        return same | {"contribution": entry["kept"]}

    encoder = old["encoder"]
    track = {
        "encoder": encoder,
        "base": old["state"],
        "shared": old["shared"],
        "general": old["general"] and fit(old["general"]),
    }
    domains = {
        name: {
            "label_set": SENTIMENT.names,
            "fits": {encoder["name"]: fit(entry)},
            # A domain that a user taught, under whatever name, has a label mapping.
            "public": entry["counts"] == _STARTER_COUNTS and entry["label_mapping"] is None,
            **{
                key: entry[key]
                for key in ("private", "rebuilt", "borrowed_from", "label_mapping", "scores")
            },
        }
        for name, entry in old["domains"].items()
    }
    common = {key: old[key] for key in ("method", "predict_only")}
    return {"format": 2, **common, "tracks": [track], "domains": domains}


def _from_format_2(domain: dict[str, Any]) -> dict[str, Any]:
    """All that it has learned counts as one lesson, of no known identity."""
    names = tuple(domain["label_set"])
    if ratings := ratings_of(names):
        middle = LabelSet(names, ratings).middle
        unhappy = [name for name, rating in zip(names, ratings, strict=True) if rating < middle]
        happy = [name for name, rating in zip(names, ratings, strict=True) if rating > middle]
    else:
        keys = {name: label_key(name) for name in names}
        weakest_first = sorted(names, key=lambda name: keys[name].startswith("very "))
        unhappy, happy = (
            [name for name in order if keys[name].removeprefix("very ") in words]
            for order, words in ((weakest_first[::-1], _UNHAPPY), (weakest_first, _HAPPY))
        )
    return domain | {
        "label_set": {"names": names, "ratings": ratings, "unhappy": unhappy, "happy": happy},
        "lessons": [""],
        "history": list(map(_from_format_2, domain.get("history", ()))),
    }
