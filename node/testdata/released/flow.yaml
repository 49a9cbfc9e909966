params: {least: 0}
operators:
  days: {type: read_csv, path: days/*.csv}
  names: {type: read_csv, path: names.csv}
  kept: {type: filter, input: days, where: n > 0}
  named: {type: join, left: kept, right: names, keys: g}
  totals: {type: aggregate, input: named, group_by: name, columns: {total: sum(n), latest: max(day)}}
  large: {type: filter, input: totals, where: total > $least}
  result: {type: sort, input: large, by: name}
