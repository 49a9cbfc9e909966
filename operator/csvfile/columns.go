package csvfile

import (
	"fmt"
	"strings"

	"github.com/reprise-flow/reprise/internal/csv"
	"github.com/reprise-flow/reprise/internal/vec"
)

// column is a name that some of the files have, with what the settings say of it.
type column struct {
	csv.Reading
	// files has the index of each sighting's file.
	files     []int
	sightings []csv.Sighting
}

type columnList []*column

func (l columnList) schema() vec.Schema {
	schema := make(vec.Schema, len(l))
	for i, c := range l {
		schema[i] = c.Field
	}
	return schema
}

// matchColumns lists the columns of all files in the order in which they first appear.
func matchColumns(files []file, header bool) columnList {
	var columns columnList
	exact, folded := map[string]*column{}, map[string][]*column{}
	for i, f := range files {
		names := columnNames(f.survey, header)
		spellings := map[string]int{}
		for _, name := range names {
			spellings[strings.ToLower(name)]++
		}
		for place, name := range names {
			if name == "" {
				continue
			}
			c, lower := exact[name], strings.ToLower(name)
			if c == nil && len(folded[lower]) == 1 && spellings[lower] == 1 {
				c = folded[lower][0]
			}
			if c == nil {
				c = &column{Reading: csv.Reading{Field: vec.Field{Name: name}}}
				columns, exact[name], folded[lower] = append(columns, c), c, append(folded[lower], c)
			}
			c.files = append(c.files, i)
			c.sightings = append(c.sightings, csv.Sighting{File: f.Name, Survey: f.survey, Column: place})
		}
	}
	return columns
}

// columnNames makes a file's names distinct. It leaves empty those of columns with neither a name nor a value, which
// is what a trailing delimiter makes.
func columnNames(s *csv.Survey, header bool) []string {
	names, first := make([]string, len(s.Header)), map[string]int{}
	for i := len(names) - 1; i >= 0; i-- {
		first[s.Header[i]] = i
	}
	copies := map[string]int{}
	for i, name := range s.Header {
		if name == "" {
			if header && s.Profiles[i].Empty() {
				continue
			}
			name = fmt.Sprintf("column%d", i+1)
		}
		names[i] = name
		for at, taken := first[name]; taken && at != i; at, taken = first[names[i]] {
			copies[name]++
			names[i] = fmt.Sprintf("%s_%d", name, copies[name]+1)
		}
		first[names[i]] = i
	}
	return names
}
