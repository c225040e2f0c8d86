"""scikit-learn's conventions, without importing it."""

import inspect
from typing import Any, Self

from glovec._errors import NotFittedError
from glovec._io.forms import with_added_settings


def defaults_of(estimator: type) -> dict[str, Any]:
    return {name: p.default for name, p in inspect.signature(estimator).parameters.items()}


class Estimator:
    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {name: getattr(self, name) for name in defaults_of(type(self))}

    def set_params(self, **params: Any) -> Self:
        for name, value in params.items():
            if name not in defaults_of(type(self)):
                known = ", ".join(defaults_of(type(self)))
                raise ValueError(f"{type(self).__name__} has no setting {name!r}; it has {known}")
            setattr(self, name, value)
        return self

    def __repr__(self) -> str:
        changed = [
            f"{name}={value!r:.100}"
            for name, default in defaults_of(type(self)).items()
            if type(value := getattr(self, name)) is not type(default) or value != default
        ]
        return f"{type(self).__name__}({', '.join(changed)})"

    def _attributes(self, *private: str) -> dict[str, Any]:
        """For a pickle: the settings, and whatever else users and scikit-learn have set."""
        return {name: value for name, value in vars(self).items() if name not in private}

    def _restore(self, attributes: dict[str, Any]) -> None:
        vars(self).update(with_added_settings(attributes, defaults_of(type(self))))

    def _not_fitted(self) -> NotFittedError:
        return NotFittedError(f"this {type(self).__name__} is not fitted yet; call fit first")

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import InputTags, Tags, TargetTags, TransformerTags

        return Tags(
            estimator_type=None,
            target_tags=TargetTags(required=False),
            transformer_tags=TransformerTags(preserves_dtype=[]) if hasattr(self, "transform") else None,
            input_tags=InputTags(two_d_array=False, string=True),
        )
