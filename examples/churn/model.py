"""Trains a random forest that tells which customers will leave, and scores customers with it."""

import pickle

import numpy as np
import pyarrow as pa
from sklearn.ensemble import RandomForestClassifier

FEATURES = ["months", "fee", "tickets"]


def features(rows: "pa.Table | pa.RecordBatch") -> np.ndarray:
    return np.column_stack([rows[name].to_numpy() for name in FEATURES])


def train(past: pa.Table, trees: int) -> dict:
    forest = RandomForestClassifier(trees, random_state=0).fit(features(past), past["churned"].to_pylist())
    return {"pickled": pickle.dumps(forest)}


class Scorer:
    """Each worker builds one, so the model is unpickled once and not for each batch."""

    def __init__(self, model: pa.Table) -> None:
        self.forest = pickle.loads(model["pickled"][0].as_py())

    def __call__(self, customers: pa.RecordBatch) -> dict:
        return {"risk": self.forest.predict_proba(features(customers))[:, 1]}
