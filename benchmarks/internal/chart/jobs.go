package chart

import (
	"fmt"
	"math"
	"slices"
)

// Jobs is how many times as long as in DuckDB each job took, on data of one size.
type Jobs struct {
	Size   string
	Ratios []float64
}

// AddJob adds a job's ratio to the panel of its size.
func (ch *Chart) AddJob(size string, ratio float64) {
	i := slices.IndexFunc(ch.Jobs, func(j Jobs) bool { return j.Size == size })
	if i < 0 {
		i = len(ch.Jobs)
		ch.Jobs = append(ch.Jobs, Jobs{Size: size})
	}
	ch.Jobs[i].Ratios = append(ch.Jobs[i].Ratios, ratio)
}

// jobs draws a bar for each job, the quickest first, from the line of DuckDB's time. The scale is logarithmic, so half the time
// reaches as far down as twice the time reaches up.
func (c *canvas) jobs(top float64, ratios []float64) float64 {
	const left, height = margin + 42, 130
	ratios = slices.Sorted(slices.Values(ratios))
	lowest := min(-1, math.Floor(math.Log2(ratios[0])))
	highest := max(1, math.Ceil(math.Log2(ratios[len(ratios)-1])))
	place := func(doublings float64) float64 { return top + height*(highest-doublings)/(highest-lowest) }
	for doublings := lowest; doublings <= highest; doublings++ {
		c.box(left, place(doublings), width-margin-left, 1, grid)
		c.text(left-6, place(doublings)+4, "end", fmt.Sprintf("%.2g×", math.Exp2(doublings)))
	}
	slot := float64(width-margin-left) / float64(len(ratios))
	for i, ratio := range ratios {
		end := place(math.Log2(ratio))
		c.box(left+slot*(float64(i)+0.1), min(end, place(0)), slot*0.8, math.Abs(end-place(0)), repriseColour)
	}
	c.box(left, place(0)-1, width-margin-left, 2, duckdbColour)
	return top + height + 40
}
