package main

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
)

// report prints the table, and returns an error if a target is missed.
func report(out io.Writer, figures []figure, details bool) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "measure\tReprise\tagainst\tratio\tof CPU\ttarget\tverdict")
	var missed []string
	for _, f := range figures {
		if f.target != "" && !f.met {
			missed = append(missed, f.name)
		}
		if details || !f.detail {
			fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\t%s\n", f.name, f.reprise, f.against, f.spell(f.ratio), f.spell(f.cpuRatio), f.target, f.verdict())
		}
	}
	if err := table.Flush(); err != nil {
		return err
	}
	if missed != nil {
		return fmt.Errorf("missed targets: %s", strings.Join(missed, "; "))
	}
	return nil
}

// spell writes one of the figure's ratios.
func (f figure) spell(ratio float64) string {
	switch {
	case ratio == 0:
		return ""
	case f.quicker && ratio < 1:
		return fmt.Sprintf("%.2f× slower", 1/ratio)
	case f.quicker:
		return fmt.Sprintf("%.2f× quicker", ratio)
	}
	return fmt.Sprintf("%.2f×", ratio)
}

func (f figure) verdict() string {
	switch {
	case f.target == "":
		return ""
	case f.met:
		return "met"
	}
	return "MISSED"
}
