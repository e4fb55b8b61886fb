"""Read a manifest of format 1 as one of format 2. Its tensor files serve both as they are."""

from typing import Any

_LABEL_SET = ("negative", "neutral", "positive")
_STARTER_COUNTS = [480, 340, 480]


def migrate(old: dict[str, Any]) -> dict[str, Any]:
    encoder = old["encoder"]
    track = {
        "encoder": encoder,
        "base": old["state"],
        "shared": old["shared"],
        "general": old["general"] and _fit(old["general"]),
    }
    domains = {
        name: {
            "label_set": _LABEL_SET,
            "fits": {encoder["name"]: _fit(entry)},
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


def _fit(entry: dict[str, Any]) -> dict[str, Any]:
    same = {key: entry[key] for key in ("counts", "temperature", "classifier")}
    return same | {"contribution": entry["kept"]}
