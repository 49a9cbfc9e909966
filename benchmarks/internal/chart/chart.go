package chart

import (
	"fmt"
	"html"
	"math"
)

const (
	width, margin = 840, 10

	ink, grid                                 = "#737d88", "#737d8840"
	repriseColour, duckdbColour, loadedColour = "#2f81f7", "#d9930d", "#9aa3ad"
)

// Times is the seconds that one task took in each engine. Loaded is DuckDB on tables that it loaded once.
type Times struct {
	Label                   string
	Reprise, DuckDB, Loaded float64
}

// Chart is panels of the wide benchmark's jobs, of first runs of TPC-H and of editing sequences. A panel without times is left out.
type Chart struct {
	// Setting names the data and the threads.
	Setting            string
	Jobs               []Jobs
	Queries, Sequences []Times
}

// SVG draws the chart.
func (ch Chart) SVG() []byte {
	var c canvas
	y := c.legend(len(ch.Sequences) > 0)
	for _, jobs := range ch.Jobs {
		c.heading(y, fmt.Sprintf("%d ordinary jobs on %s: time against DuckDB's", len(jobs.Ratios), jobs.Size))
		y = c.jobs(y+20, jobs.Ratios)
	}
	if len(ch.Queries) > 0 {
		c.heading(y, "First run of each query, in seconds ("+ch.Setting+")")
		y = c.queries(y+20, ch.Queries)
	}
	if len(ch.Sequences) > 0 {
		c.heading(y, "A first run and ten edits, in seconds (each to its own scale)")
		y = c.sequences(y+16, ch.Sequences)
	}
	return fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%.0f" viewBox="0 0 %[1]d %.0[2]f" role="img" `+
		`font-family="system-ui, sans-serif" font-size="13" fill="%s">`+"\n<title>Reprise against DuckDB: %s</title>\n%s</svg>\n",
		width, y-20, ink, html.EscapeString(ch.Setting), c.Bytes())
}

// legend, like the panels, returns the baseline of the heading below it.
func (c *canvas) legend(loaded bool) float64 {
	key := func(x float64, colour, name string) {
		c.box(x, 9, 12, 12, colour)
		c.text(x+18, 20, "start", name)
	}
	key(margin, repriseColour, "Reprise")
	key(margin+100, duckdbColour, "DuckDB, starting over")
	if loaded {
		key(margin+295, loadedColour, "DuckDB, on tables loaded once")
	}
	c.text(width-margin, 20, "end", "Less is better")
	return 54
}

func (c *canvas) queries(top float64, queries []Times) float64 {
	const left, height = margin + 36, 160
	var longest float64
	for _, q := range queries {
		longest = max(longest, q.Reprise, q.DuckDB)
	}
	step := tickStep(longest)
	ticks := math.Ceil(longest / step)
	bottom, scale := top+height, height/(ticks*step)
	for tick := 0.0; tick <= ticks; tick++ {
		y := bottom - tick*step*scale
		c.box(left, y, width-margin-left, 1, grid)
		c.text(left-6, y+4, "end", fmt.Sprintf("%.3g", tick*step))
	}
	const thickness = 12
	slot := float64(width-margin-left) / float64(len(queries))
	for i, q := range queries {
		middle := left + slot*(float64(i)+0.5)
		c.box(middle-thickness-0.5, bottom-q.Reprise*scale, thickness, q.Reprise*scale, repriseColour)
		c.box(middle+0.5, bottom-q.DuckDB*scale, thickness, q.DuckDB*scale, duckdbColour)
		c.text(middle, bottom+17, "middle", q.Label)
	}
	return bottom + 54
}

// tickStep gives 1, 2 or 5 times a power of ten, so that at most five steps reach a value.
func tickStep(value float64) float64 {
	power := math.Pow(10, math.Floor(math.Log10(value/5)))
	for _, factor := range []float64{1, 2, 5} {
		if 5*factor*power >= value {
			return factor * power
		}
	}
	return 10 * power
}

func (c *canvas) sequences(y float64, sequences []Times) float64 {
	const left, room, thickness = margin + 190, 580, 13
	colours := []string{repriseColour, duckdbColour, loadedColour}
	for _, s := range sequences {
		c.text(left-10, y+1.5*thickness+6, "end", s.Label)
		scale := room / max(s.Reprise, s.DuckDB, s.Loaded)
		for i, seconds := range []float64{s.Reprise, s.DuckDB, s.Loaded} {
			c.box(left, y, seconds*scale, thickness, colours[i])
			c.text(left+seconds*scale+6, y+thickness-2, "start", fmt.Sprintf("%.1f", seconds))
			y += thickness + 2
		}
		y += 12
	}
	return y + 20
}
