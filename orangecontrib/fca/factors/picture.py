"""As much of a context and its factors as a picture can show."""

from dataclasses import dataclass

import numpy as np
from Orange.data import Table

from ..core import bitset
from .model import FactorModel

MAX_SIDE = 1_000  # more rows or attributes than a screen has pixels for


@dataclass(frozen=True)
class MatrixPicture:
    ones: np.ndarray  # attributes by objects
    covered: np.ndarray
    known: np.ndarray
    extents: np.ndarray  # factors by objects
    intents: np.ndarray  # factors by attributes
    attribute_names: list[str]
    caption: str

    @property
    def added(self) -> np.ndarray:
        return self.covered & self.known & ~self.ones

    @property
    def unexplained(self) -> np.ndarray:
        return self.ones & ~self.covered


def matrix_picture(model: FactorModel, data: Table) -> MatrixPicture:
    """Evenly spaced rows and attributes of the scaled `data`, if there are too many to show."""
    names = model.attribute_names
    objects, attributes = _spread(len(data)), _spread(len(names))
    scaling = model._scaling
    features = scaling.features_of(data[objects])
    extents = model._map.context_of_features(features).to_array().T
    intents = model.factor_attributes[:, attributes]
    covered = intents.T.astype(np.float32) @ extents.astype(np.float32) > 0
    caption = _part(len(objects), len(data), "rows")
    caption += " by " + _part(len(attributes), len(names), "attributes")
    ones, known = (
        bitset.unpack(context.columns[attributes], len(objects))
        for context in (scaling.context_of_features(features), scaling.known_of_features(features))
    )
    shown = [names[attribute] for attribute in attributes]
    return MatrixPicture(ones, covered, known, extents, intents, shown, caption)


def _spread(count: int) -> np.ndarray:
    return np.linspace(0, count - 1, min(count, MAX_SIDE)).round().astype(int)


def _part(shown: int, total: int, noun: str) -> str:
    return f"{shown:,} of {total:,} {noun}" if shown < total else f"{total:,} {noun}"
