package textreader

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/reprise-flow/reprise/internal/files/source"
	"github.com/reprise-flow/reprise/internal/format/csv"
	"github.com/reprise-flow/reprise/internal/format/json"
	"github.com/reprise-flow/reprise/internal/format/textfile"
)

// outline returns what must not depend on where a survey's parts are cut, and empties those.
func outline[S Survey](s S) string {
	d := s.Divided()
	var rows int64
	for i, part := range d.Parts {
		if rows += part.Rows; i > 0 && part.Offset != d.Parts[i-1].Offset+int64(d.Parts[i-1].Size) {
			return "the parts do not tile"
		}
	}
	text := fmt.Sprint(rows, " rows from ", d.Parts[0].Offset, " in line ", d.Parts[0].Line, " to ", d.End())
	d.Parts = nil
	return text
}

// checkRanges makes texts of random rows, and wants ranges of any size to give the survey of the whole, or to fail as that does.
func checkRanges[S Survey, O any](t *testing.T, format Format[S, O], options O, head string, rows []string, bad string) {
	random := rand.New(rand.NewPCG(1, 2))
	path := filepath.Join(t.TempDir(), "text")
	joined, failed := 0, 0
	for range 300 {
		text := head + rows[0]
		for range 40 {
			text += rows[random.IntN(len(rows))]
			if random.IntN(300) == 0 {
				text += bad
			}
		}
		text = strings.TrimSuffix(text, []string{"", "\n"}[random.IntN(2)])
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		file, err := source.Fingerprint(t.Context(), path, "text", &source.Recent{})
		if err != nil {
			t.Fatal(err)
		}
		holdBack := random.IntN(2) == 0
		want, wantErr := format.Examine(textfile.Source{Reader: strings.NewReader(text), HoldBack: holdBack}, options)
		s := &surveyor[S, O]{Format: format, ctx: t.Context(), options: options}
		got, ok := s.examineInRanges(file, 3+random.Int64N(100), holdBack)
		switch {
		case wantErr != nil && !ok:
			failed++
		case wantErr != nil:
			t.Fatalf("%q was accepted, despite %v", text, wantErr)
		case ok:
			joined += min(len(got.Divided().Parts)-1, 1)
			if a, b := outline(got), outline(want); a != b || !reflect.DeepEqual(stored(t, got), stored(t, want)) {
				t.Fatalf("%q gave %s, %s\nwant %s, %s", text, a, stored(t, got), b, stored(t, want))
			}
		}
	}
	if joined < 200 || failed < 10 {
		t.Errorf("%d texts were joined from ranges, and %d failed", joined, failed)
	}
}

// stored returns a survey as it is remembered.
func stored(t *testing.T, survey any) string {
	var memory source.Recent
	source.RememberJSON(t.Context(), &memory, "", survey)
	text, _ := memory.Recall(t.Context(), "")
	return string(text)
}

func TestRangesOfCSV(t *testing.T) {
	format := Format[*csv.Survey, *csv.Options]{Examine: csv.Examine, Join: csv.Join}
	rows := []string{"1,a\n", "2.5,b\r\n", "3,\"x\n4,y\n\"\n", "5,\"\n\"\"6\"\",z\r\n\"\n", "NA,é\n", ",\n", "\n", "7,c\r8,d\n"}
	checkRanges(t, format, &csv.Options{}, textfile.ByteOrderMark+"n,t\n", rows, "1,2,3\n")
}

func TestRangesOfJSON(t *testing.T) {
	format := Format[*json.Survey, *json.Options]{Examine: json.Examine, Join: json.Join}
	rows := []string{`{"a": 1}` + "\n", `{"a": 2.5, "b": "x"}` + "\r\n", "{\"c\": [\n{\"a\": true}\n]}\n", "{\"d\":\n{\"a\": 1}\n}\n", "\n"}
	checkRanges(t, format, &json.Options{}, "", rows, "{\"a\": }\n")
}
