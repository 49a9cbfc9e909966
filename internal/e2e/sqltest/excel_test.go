package sqltest

import (
	"testing"

	"github.com/reprise-flow/reprise/client"
)

func TestWorkbooks(t *testing.T) {
	p := newProject(t)
	p.want(`create view t as select '007' as code, date '2024-02-29' as day;
		copy t to 'y=1/a.xlsx';
		copy t to 'b.xlsx' (format xlsx, header true, sheet 'Days');
		select 1 as done`, client.Options{}, "done", "1")
	p.want("select code, day + 1 as next, y from '*/a.xlsx'", client.Options{}, "code | next | y", "007 | 2024-03-01 | 1")
	p.want("from read_xlsx('b.xlsx', sheet = 'Days', range = 'B1:B2', filename = true)", client.Options{}, "day | filename", "2024-02-29 | b.xlsx")
}
