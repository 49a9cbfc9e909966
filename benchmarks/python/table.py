"""Gets the rows of table.yaml into a pyarrow table, and prints the seconds that took, the rows and the sum of i.

    table.py WAY ROWS WAREHOUSE FILE

The way `package` runs the workflow, `read` reads FILE into memory, and `map` maps it. `prepare` is `package`, and writes FILE.
"""

import os
import sys
import time

import pyarrow as pa
import pyarrow.compute as pc

PAGE = 4096
way, rows, warehouse, file = sys.argv[1:]
if way in ("package", "prepare"):
    import reprise

began = time.perf_counter()
if way == "read":
    table = pa.ipc.open_file(pa.OSFile(file)).read_all()
elif way == "map":
    table = pa.ipc.open_file(pa.memory_map(file)).read_all()
else:
    table = reprise.run(os.path.join(os.path.dirname(__file__), "table.yaml"), params={"count": int(rows)}, warehouse=warehouse).table("result")
# A mapped page costs nothing until it is touched, so every way touches them all.
for column in table.columns:
    for chunk in column.chunks:
        for buffer in filter(None, chunk.buffers()):
            bytes(memoryview(buffer)[::PAGE])
seconds = time.perf_counter() - began

print(seconds, table.num_rows, pc.sum(table["i"]))
if way == "prepare":
    with pa.ipc.new_file(file, table.schema) as writer:
        writer.write_table(table.combine_chunks(), max_chunksize=64 << 10)
