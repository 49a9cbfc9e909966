# Ten million rows go from an Arrow file through a batch function that does nothing, and are saved as by default.
params: {rows: rows.arrow}
operators:
  rows: {type: read_arrow, path: $rows}
  passed:
    type: python
    input: rows
    mode: batch
    code: |
      def main(batch):
          return batch
  result:
    type: aggregate
    input: passed
    columns: {rows: count(*), total: sum(id)}
