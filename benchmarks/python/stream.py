"""What pyarrow alone does with the same rows: writes them as a stream to a file, and reads that back."""

import sys

import pyarrow as pa

source, stream = sys.argv[1:]
with pa.OSFile(source) as file, pa.OSFile(stream, "wb") as sink:
    rows = pa.ipc.open_file(file)
    with pa.ipc.new_stream(sink, rows.schema) as writer:
        for i in range(rows.num_record_batches):
            writer.write_batch(rows.get_batch(i))
with pa.OSFile(stream) as file:
    print(sum(batch.num_rows for batch in pa.ipc.open_stream(file)))
