# Trains a model on made-up past customers, tests it, and scores the present ones. It needs python3 with pyarrow and scikit-learn.
# Run it again with --set least_risk=0.5: no Python starts. Add a line to customers.csv: the model is reused.
# With --set trees=50 it is trained again, and scores every row anew.
name: churn
params:
  trees: 100
  least_risk: 0.8
operators:
  past:
    type: read_csv
    path: past.csv
  parts:
    type: split
    input: past
    where: id % 4 <> 0
  model:
    type: python
    input: parts.match
    file: model.py
    function: train
    mode: table
    args: {trees: $trees}
    returns: {pickled: bytes}
  tested:
    type: python
    input: parts.rest
    inputs: {model: model}
    file: model.py
    function: Scorer
    mode: batch
    adds: {risk: double}
  accuracy:
    type: aggregate
    input: tested
    columns:
      rows: count(*)
      right: count(*) filter (where (risk >= 0.5) = churned)
  customers:
    type: read_csv
    path: customers.csv
  scored:
    type: python
    input: customers
    inputs: {model: model}
    file: model.py
    function: Scorer
    mode: batch
    adds: {risk: double}
    remember: true
  at_risk:
    type: filter
    input: scored
    where: risk >= $least_risk
