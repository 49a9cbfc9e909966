package python

import "time"

const (
	// pieceTime is how long a call should take. Soon after that, the bridge stops a row function and returns the rest
	// of its piece unprocessed. It also does so after each row for which the function asked a service.
	pieceTime = 150 * time.Millisecond
	// growth bounds how much larger one piece is than the one before.
	growth = 8
	// A larger piece was worthwhile if its time per row is below paysOff times that of the smaller one.
	paysOff = 0.75
	// probeEvery is how many slow calls pass before larger pieces are tried again, since one measurement may be a
	// fluke.
	probeEvery = 8
	// largestPiece is more than any batch has.
	largestPiece = 1 << 24
)

// pace chooses how many rows a process gets in each call, from how long its earlier calls took.
type pace struct {
	rows int
	// fixed says that rows never changes.
	fixed bool
	// probes says that a slow call may have a large fixed cost, so larger pieces are tried for as long as they lower
	// the time per row. After that, rest counts down the calls until the next attempt.
	probes bool
	rest   int
	// least is the largest piece that paid off, and perRow the time that a row of it took.
	least  int
	perRow time.Duration
}

func (c *call) newPace() pace {
	if c.BatchSize != nil {
		return pace{rows: int(min(*c.BatchSize, largestPiece)), fixed: true}
	}
	return pace{rows: 1, least: 1, probes: c.Mode == byBatch}
}

// learn adjusts the size of a piece, given that a call on some rows took a certain time.
func (p *pace) learn(rows int, took time.Duration) {
	perRow := max(took/time.Duration(rows), 1)
	fitting := int(min(pieceTime/perRow, largestPiece))
	switch {
	case p.fixed:
	case took < pieceTime/2:
		p.rows = max(p.rows, min(fitting, growth*rows))
	case !p.probes:
		p.rows = max(fitting, 1)
	case p.rest > 0:
		p.rest = p.rest - 1
		p.rows = max(fitting, p.least)
		if p.rest == 0 {
			p.least = max(p.least/2, 1)
			p.perRow = 0
			p.rows = max(fitting, p.least)
		}
	case rows < p.rows: // the end of a batch says nothing about a full piece
	case p.perRow == 0:
		p.perRow = perRow
		p.rows = 2 * rows
	case float64(perRow) < paysOff*float64(p.perRow):
		p.least = rows
		p.perRow = perRow
		p.rows = 4 * rows
	default:
		p.rest = probeEvery
		p.rows = max(fitting, p.least)
	}
}
