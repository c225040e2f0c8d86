"""Older GloVe models and checkpoints."""

from typing import Any

from glovec._io.forms import Form


def _all_settings(form: Form) -> list[dict[str, Any]]:
    """Those of the fit, if there was one, and a pickled estimator's own."""
    return [one for one in (form.settings.get("glove"), form.objects.get("attributes")) if one is not None]


def from_1(form: Form) -> None:
    for settings in _all_settings(form):
        settings |= {"objective": "glove", "subwords": False, "phrases": False, "phrase_threshold": 0.45}
    form.settings["holds_by_evidence"] = False


def from_2(form: Form) -> None:
    for settings in _all_settings(form):
        settings["symmetric"] = True
    form.settings |= {"finishes_all_alike": True, "hold_scale": 1.0}


def from_3(form: Form) -> None:
    form.settings |= {"joins_by_count": False, "whitening": 0.3}


STEPS = {1: from_1, 2: from_2, 3: from_3}
