"""The functions of the workflows in this folder."""

from urllib.request import urlopen


def main(row: dict[str, int], url: str) -> dict[str, int]:
    with urlopen(f"{url}/{row['i']}") as answer:
        return {"n": int(answer.read())}


def last_word(row: dict[str, str]) -> dict[str, int]:
    return {"n": int(row["text"].split()[-1])}
