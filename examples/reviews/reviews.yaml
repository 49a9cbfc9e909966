# Scores made-up reviews with a slow Python function, and keeps the kind ones. It needs python3 with pyarrow.
# Run it, and then run it again with --set threshold=2: the function is not called. Edit words.txt, and it is.
name: reviews
params:
  threshold: 1
operators:
  reviews:
    type: read_csv
    path: reviews.csv
  scored:
    type: python
    input: reviews
    file: score.py
    function: Scorer
    args: {words: words.txt, seconds: 0.5}
    adds: {score: int}
  kind:
    type: filter
    input: scored
    where: score >= $threshold
