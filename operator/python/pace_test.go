package python

import (
	"testing"
	"time"
)

func TestPiecesFollowWhatCallsCost(t *testing.T) {
	for _, c := range []struct {
		mode            string
		perCall, perRow time.Duration
		least, most     int
	}{
		{byRow, 0, time.Second, 1, 1},
		{byBatch, 0, time.Second, 1, 1},
		{byRow, 0, time.Millisecond, 100, 200},
		{byBatch, time.Millisecond, time.Nanosecond, 8192, largestPiece},
		{byBatch, time.Second, 0, 8192, largestPiece},
		{byBatch, 120 * time.Millisecond, 0, 8192, largestPiece},
		{byBatch, time.Second, 10 * time.Millisecond, 100, 1000},
	} {
		p := (&call{settings: &settings{Mode: c.mode}}).newPace()
		for range 12 {
			rows := min(p.rows, 8192)
			p.learn(rows, c.perCall+time.Duration(rows)*c.perRow)
		}
		if p.rows < c.least || p.rows > c.most {
			t.Errorf("%+v: a piece has %d rows", c, p.rows)
		}
	}
}
