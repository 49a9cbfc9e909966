package csvfile

import (
	"slices"
	"testing"

	"github.com/reprise-flow/reprise/internal/vec"
)

func TestTimesOfDayAreInferredOnlyOnRequest(t *testing.T) {
	for setting, want := range map[*bool]vec.Type{nil: vec.Text, new(false): vec.Text, new(true): vec.Time} {
		s := holding(t, "at,score,late,fine\n9:30,1:2,10:30,10:30:00.1234567\n,3:0,25:00,10:30\n24:00:00,2:2,10:30,10:30\n")
		s.TimeTypes = setting
		got, err := configs[0].read(t, s)
		must(t, err)
		if !slices.Equal(got.Schema.Types(), []vec.Type{want, vec.Text, vec.Text, vec.Text}) {
			t.Errorf("got %s, want %s and then text", got, want)
		}
	}
}
