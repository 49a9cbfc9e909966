package parquet

import (
	"slices"
	"strconv"
	"strings"

	"github.com/reprise-flow/reprise/internal/lazy"
)

// writerID names the program that wrote a file, as the footer names it. Its known faults decide what is believed.
type writerID struct {
	name    string
	version version
}

// version is the numbers of a release, most significant first. It is empty if the file gives none.
type version []int

// The names that writers give themselves. Until its release 4, Arrow's C++ writer was parquet-cpp 1.
const (
	reprise     = "reprise"
	parquetMR   = "parquet-mr"
	parquetCPP  = "parquet-cpp"
	arrowCPP    = "parquet-cpp-arrow"
	duckDB      = "DuckDB"
	polars      = "Polars"
	arrow2      = "Arrow2"
	fastparquet = "fastparquet-python"
)

// parseWriter takes a text such as "parquet-mr version 1.13.1 (build db41)".
func parseWriter(createdBy string) writerID {
	name, _, _ := strings.Cut(createdBy, " ")
	_, release, _ := strings.Cut(createdBy, " version ")
	return writerID{name, parseVersion(release)}
}

var versionPattern = lazy.Regexp(`^\d+(\.\d+)*`)

func parseVersion(text string) (v version) {
	for part := range strings.SplitSeq(versionPattern().FindString(text), ".") {
		if number, err := strconv.Atoi(part); err == nil {
			v = append(v, number)
		}
	}
	return v
}

func (v version) before(other ...int) bool { return slices.Compare(v, other) < 0 }

// before reports whether the writer is a program in a release before the given one.
func (w writerID) before(name string, release ...int) bool {
	return w.name == name && w.version.before(release...)
}

// omitsDictionaryHeader reports whether a chunk's size leaves out the header of its dictionary page.
func (w writerID) omitsDictionaryHeader() bool { return w.before(parquetMR, 1, 2, 9) }

// compressesAllPages reports whether pages of the second version are compressed although their headers deny it.
func (w writerID) compressesAllPages() bool { return w.name == parquetCPP }
