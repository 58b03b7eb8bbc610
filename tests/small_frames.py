"""DataFrames with every usual dtype."""

import numpy as np
import pandas as pd

ROWS = 60


def mixed(gaps=True):
    """Each column tells the row's kind. With `gaps`, each that can have one lacks a few cells."""
    random, kind = np.random.default_rng(0), np.arange(ROWS) % 3
    days = pd.to_timedelta(100 * kind + random.integers(0, 9, ROWS), unit="D")
    frame = pd.DataFrame(
        {
            "float": kind + random.random(ROWS) / 4,
            "float32": (kind + random.random(ROWS) / 4).astype(np.float32),
            "int": 10 * kind + random.integers(0, 3, ROWS),
            "Int64": pd.array(10 * kind + random.integers(0, 3, ROWS), "Int64"),
            "Float64": pd.array(kind + random.random(ROWS) / 4, "Float64"),
            "bool": kind == 0,
            "boolean": pd.array(kind == 1, "boolean"),
            "truths": pd.Series(kind == 2, dtype=object),
            "object": pd.Series(np.array(["May", "June", "July"])[kind], dtype=object),
            "string": pd.array(np.array(["a", "b", "c"])[kind], "string"),
            "category": pd.Categorical.from_codes(kind, ["low", "mid", "high", "top"], True),
            "grades": pd.Categorical.from_codes(kind, [5, 10, 15]),
            "date": pd.Timestamp("2020-01-01") + days,
            "zoned": pd.Timestamp("2020-01-01 12:00", tz="Asia/Tokyo") + days,
            "span": days,
        }
    )
    if gaps:
        for place, name in enumerate(frame.columns.drop(["int", "bool"])):
            frame[name] = frame[name].mask(np.isin(np.arange(ROWS), [place, place + 20]))
    return frame.set_axis(pd.Index([f"row {row}" for row in range(ROWS)], name="key"))


def kinds():
    return pd.Series(np.array(["x", "y", "z"])[np.arange(ROWS) % 3], mixed().index, name="kind")
