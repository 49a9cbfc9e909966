# Calls a function for each text. It is quick, so that millions of calls can be made first, and so it must ask to be remembered.
name: remembered
params: {python: python3, rows: 100}
operators:
  rows: {type: range, count: $rows}
  texts: {type: derive, input: rows, columns: {text: "'this is review number ' || i"}}
  asked: {type: python, input: texts, file: ask.py, function: last_word, python: $python, adds: {n: int}, remember: true}
  result: {type: aggregate, input: asked, columns: {rows: count(*), total: sum(n)::bigint}}
