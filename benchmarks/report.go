package main

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
)

// figure is one measurement, spelled for the table, and whether it meets its target, if it has one.
type figure struct {
	name, reprise, duckdb, ratio, target string
	met, detail                          bool
}

// report prints the table, and returns an error if a target is missed.
func report(out io.Writer, figures []figure) error {
	table := tabwriter.NewWriter(out, 0, 0, 3, ' ', 0)
	fmt.Fprintln(table, "measure\tReprise\tagainst\tratio\ttarget\tverdict")
	var missed []string
	for _, f := range figures {
		verdict := "met"
		if f.target == "" {
			verdict = ""
		} else if !f.met {
			verdict, missed = "MISSED", append(missed, f.name)
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\n", f.name, f.reprise, f.duckdb, f.ratio, f.target, verdict)
	}
	if err := table.Flush(); err != nil {
		return err
	}
	if missed != nil {
		return fmt.Errorf("missed targets: %s", strings.Join(missed, "; "))
	}
	return nil
}
