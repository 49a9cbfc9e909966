package client

import (
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"
)

// DescribeCutOff returns the Report.CutOff of a report with these steps.
func DescribeCutOff(steps []Step) string {
	const named = 3
	var spared int
	var same []string
	for _, step := range steps {
		if step.Spared {
			spared++
		}
		if slices.ContainsFunc(step.Outputs, func(out Output) bool { return out.SameRows }) && !slices.Contains(same, step.Operator) {
			same = append(same, step.Operator)
		}
	}
	if spared == 0 {
		return ""
	}
	reused := english.Plural(spared, "step was", "steps were") + " reused"
	if len(same) == 0 {
		return reused + ", since no column that " + english.PluralWord(spared, "it reads", "they read") + " has changed"
	}
	if len(same) > named+1 {
		same = append(same[:named], fmt.Sprint(len(same)-named, " more"))
	}
	return english.WordSeries(same, "and") + " gave the same rows as before, so " + reused
}
