"""How the defaults, a preset and a user's own keys are laid over one another, before any of it is checked."""

from collections.abc import Mapping
from typing import Any

SPELLINGS = {"optimizer": "optimiser", "normalization": "normalisation"}
_FIRST_FAMILIES = ("exemplar", "smcg", "vct", "scaffold")
# Names that users may have taken before we did, each with a test of whether an entry is such a one of their own.
_LATER_NAMES = {
    ("datasets", "msrvtt-1ka"): lambda entry: "annotations" in entry or "source" in entry,
    ("backbones", "siglip"): lambda entry: entry.get("kind", "timm" if "name" in entry else "hub") != "hub",
    ("feature_sets", "siglip"): lambda entry: "frames" in entry,
    ("method_settings", "vlm"): lambda entry: entry.get("family") in _FIRST_FAMILIES,
    ("method_settings", "vlm-prompted"): lambda entry: entry.get("family") in _FIRST_FAMILIES,
    ("method_settings", "recast"): lambda entry: entry.get("family") in _FIRST_FAMILIES,
}


def layered(defaults: dict[str, Any], preset: Mapping[str, Any], own: Mapping[str, Any]) -> dict[str, Any]:
    for (section, name), is_theirs in _LATER_NAMES.items():
        if (entry := _entries(own, section).get(name)) and is_theirs(entry):
            del defaults[section][name]
    config = merged(defaults, preset, own)

    # The second row of `scaffold` follows whatever is done to the first, so that the two share a model.
    methods = _entries(config, "method_settings")
    if "scaffold" in methods and "scaffold-no-repeats" in methods:
        config["method_settings"]["scaffold-no-repeats"] = merged(methods["scaffold"], methods["scaffold-no-repeats"])
    # A dataset is shown to a model as the one that it was trained on was.
    datasets = _entries(config, "datasets")
    for dataset in datasets.values():
        parent = datasets.get(str(dataset.get("trained_on") or dataset.get("part_of")), {})
        dataset |= {key: parent[key] for key in ("frames", "features") if key in parent and key not in dataset}
    return config


def _entries(config: Mapping[str, Any], section: str) -> dict[str, Any]:
    """Those that are mappings. The schema will refuse any other."""
    given = config.get(section)
    return {k: v for k, v in given.items() if isinstance(v, Mapping)} if isinstance(given, Mapping) else {}


def merged(*layers: Mapping[str, Any], inside: str = "") -> dict[str, Any]:
    result: dict[str, Any] = {}
    for layer in layers:
        for given, value in layer.items():
            key = SPELLINGS.get(given, given) if inside in ("model", "training") else str(given)
            if isinstance(value, Mapping):
                below = result.get(key)
                value = merged(below if isinstance(below, Mapping) else {}, value, inside=key)
            result[key] = value
    return result
