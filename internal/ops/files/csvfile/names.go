package csvfile

import (
	"fmt"
	"strconv"

	"github.com/reprise-flow/reprise/internal/format/csv"
)

// columnNames makes a file's names distinct. It leaves empty those of columns with neither a name nor a value, which
// is what a trailing delimiter makes.
func columnNames(s *csv.Survey, header, asInDuckDB bool) []string {
	from, digits := 1, 1
	if asInDuckDB {
		from, digits = 0, len(strconv.Itoa(len(s.Header)-1))
	}
	names := make([]string, len(s.Header))
	first := map[string]int{}
	for i := len(names) - 1; i >= 0; i-- {
		first[s.Header[i]] = i
	}
	copies := map[string]int{}
	for i, name := range s.Header {
		if name == "" {
			if header && s.Profiles[i].Empty() {
				continue
			}
			name = fmt.Sprintf("column%0*d", digits, i+from)
		}
		names[i] = name
		for at, taken := first[name]; taken && at != i; at, taken = first[names[i]] {
			copies[name]++
			names[i] = fmt.Sprintf("%s_%d", name, copies[name]+from)
		}
		first[names[i]] = i
	}
	return names
}
