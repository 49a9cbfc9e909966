operators:
  in: {type: read_csv, path: in.csv}
  nested: {type: derive, input: in, columns: {l: "[n, null]", s: "struct_pack(d := day, tags := [name])", p: "cast(n as decimal(30, 2))"}}
  draw: {type: pinned, notes: words.txt}
  result: {type: join, kind: cross, left: nested, right: draw, suffix: _drawn}
