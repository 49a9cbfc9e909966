"""Scores text by a list of words, as slowly as a model or a paid API would."""

import re
import time


class Scorer:
    def __init__(self, words: str, seconds: float) -> None:
        with open(words, encoding="utf-8") as lines:
            self.weights = {word: int(weight) for word, weight in map(str.split, lines)}
        self.seconds = seconds

    def __call__(self, row: dict) -> dict:
        print("scoring review", row["id"])
        time.sleep(self.seconds)
        return {"score": sum(self.weights.get(word, 0) for word in re.findall(r"\w+", row["text"].lower()))}
