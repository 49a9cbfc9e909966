name: words
params: {least: 3}
operators:
  lines: {type: values, columns: {line: text}, rows: [one, two words, three short words, null]}
  counted: {type: word_count, input: lines, column: line}
  long: {type: filter, input: counted, where: words >= $least}
