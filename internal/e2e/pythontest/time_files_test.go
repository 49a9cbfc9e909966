package pythontest

import (
	"fmt"
	"strings"
	"testing"
)

func TestTimesAndDurationsThatPyarrowWrote(t *testing.T) {
	t.Parallel()
	p := newProject(t, "p: {type: python, file: f.py, mode: table, returns: {n: int}}", "f.py", `
		import pathlib, pyarrow as pa, pyarrow.feather, pyarrow.parquet
		def main():
			here = pathlib.Path(__file__).parent
			table = pa.table({
				"at": pa.array([34_200_500, None], pa.time32("ms")),
				"took": pa.array([[-172_800, 10**10], None], pa.list_(pa.duration("s"))),
				"fine": pa.array([1500, None], pa.duration("ns")),
			})
			pyarrow.parquet.write_table(table, here / "t.parquet")
			pyarrow.feather.write_feather(table, here / "t.arrow")
			return {"n": [1]}`)
	p.run()
	const typed = `at,took,fine 09:30:00.5,"['-48:00:00', '115740 days 17:46:40']",00:00:00.000001 ,,`
	for _, format := range []string{"parquet", "arrow"} {
		read := func(settings string) {
			p.edit(fmt.Sprintf("r: {type: read_%s, path: t.%[1]s, %s}", format, settings))
		}
		read("columns: [took]")
		p.run()
		if got := p.rows("r"); !strings.Contains(got, "[-172800, 10000000000]") {
			t.Errorf("by default, %s gave %s", format, got)
		}
		read("time_types: true")
		p.wantFailure(`column "fine"`, "digits below a microsecond")
		for _, settings := range []string{"time_types: true, types: {fine: interval}", "types: {at: time, took: list<interval>, fine: interval}"} {
			read(settings)
			p.run()
			p.wantRows("r", typed)
		}
	}
}
