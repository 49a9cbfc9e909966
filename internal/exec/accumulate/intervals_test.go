package accumulate

import (
	"errors"
	"testing"

	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/internal/testkit"
	"github.com/reprise-flow/reprise/internal/vec"
)

func TestSumAndMeanOfIntervals(t *testing.T) {
	values := testkit.Vector(vec.Interval, "5 years", "1 month", "1 day -00:00:01", "00:00:04")
	for function, want := range map[expr.Aggregate]string{expr.Sum: "1 month 1 day 00:00:03", expr.Avg: "10 days 08:00:01"} {
		f := Function{Call: expr.Call{Func: function, Type: vec.Interval}, Takes: vec.Interval}
		partial, final := f.Accumulator(), f.Accumulator()
		partial.Grow(1)
		partial.Add([]int32{0, 0}, values.Slice(1, 3))
		final.Grow(2)
		final.Add([]int32{1}, values.Slice(3, 4))
		final.Merge([]int32{1}, partial.State(0, 1))
		if got, err := final.Result(0, 2); err != nil || got.String(0) != "NULL" || got.String(1) != want {
			t.Errorf("%s gave %v and %v, want NULL and %s", function, got, err, want)
		}
		moving := f.Moving()
		moving.Move(values, 0, 4, 1)
		moving.Move(values, 0, 1, -1)
		err := moving.Note()
		if got, _ := moving.Take(); err != nil || got.String(0) != want {
			t.Errorf("a moving %s gave %v and %v, want %s", function, got, err, want)
		}
	}
}

func TestASumOfIntervalsMayOverflow(t *testing.T) {
	sum := Function{Call: expr.Call{Func: expr.Sum, Type: vec.Interval}, Takes: vec.Interval}.Accumulator()
	sum.Grow(1)
	sum.Add([]int32{0, 0}, testkit.Vector(vec.Interval, "2000000 hours", "2000000 hours"))
	if _, err := sum.Result(0, 1); !errors.Is(err, errLongInterval) {
		t.Errorf("got %v", err)
	}
}
