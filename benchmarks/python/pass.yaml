# Ten million rows go from an Arrow file through a batch function, and are saved as by default.
params: {rows: rows.arrow, python: python3, function: same}
operators:
  rows: {type: read_arrow, path: $rows}
  passed:
    type: python
    input: rows
    python: $python
    mode: batch
    function: $function
    code: |
      import pyarrow as pa

      def same(batch):
          return batch

      def copy(batch):
          return pa.RecordBatch.from_arrays([pa.concat_arrays([column]) for column in batch.columns], schema=batch.schema)
  result:
    type: aggregate
    input: passed
    columns: {rows: count(*), total: sum(id)}
