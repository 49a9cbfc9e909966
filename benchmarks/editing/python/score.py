"""The slow step, which both engines call for the same rows."""

from difflib import SequenceMatcher
from typing import Any

PHRASES = ["special requests are pending", "furiously unusual packages"]


def score(row: dict[str, Any]) -> dict[str, int]:
    """Gives how like the nearest phrase an order's comment is, from 0 to 100."""
    likeness = max(SequenceMatcher(None, phrase, row["o_comment"]).ratio() for phrase in PHRASES)
    return {"score": round(100 * likeness)}
