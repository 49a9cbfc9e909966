package zone

import (
	"archive/zip"
	_ "embed"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/reprise-flow/reprise/internal/suggest"
)

//go:embed zoneinfo.zip
var database string

// archive has a file for each zone, and names has those files' names by their lower case.
type archive struct {
	files fs.FS
	names map[string]string
}

var open = sync.OnceValues(func() (archive, error) {
	files, err := zip.NewReader(strings.NewReader(database), int64(len(database)))
	if err != nil {
		return archive{}, err
	}
	a := archive{files, map[string]string{}}
	for _, f := range files.File {
		a.names[strings.ToLower(f.Name)] = f.Name
	}
	return a, nil
})

// Zone converts between instants and what local clocks show. Both count seconds since 1970.
type Zone struct{ rules *time.Location }

// Load finds a zone by a name such as Europe/Paris, in any case.
func Load(name string) (Zone, error) {
	a, err := open()
	if err != nil {
		return Zone{}, err
	}
	file, ok := a.names[strings.ToLower(name)]
	if !ok {
		return Zone{}, suggest.Unknown("time zone", name, slices.Sorted(maps.Values(a.names)))
	}
	data, err := fs.ReadFile(a.files, file)
	if err != nil {
		return Zone{}, err
	}
	rules, err := time.LoadLocationFromTZData(file, data)
	return Zone{rules}, err
}

// OffsetAt returns how many seconds local clocks are ahead of UTC at an instant.
func (z Zone) OffsetAt(instant int64) int64 {
	_, offset := time.Unix(instant, 0).In(z.rules).Zone()
	return int64(offset)
}

// OffsetOf returns the offset by which to read a local time. One that clocks showed twice is the later, and one that
// they skipped is read as if they had not yet changed.
func (z Zone) OffsetOf(local int64) int64 {
	const day = 24 * 60 * 60
	return z.OffsetAt(local - z.OffsetAt(local+day))
}
