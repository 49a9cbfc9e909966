package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v3"
)

// suite is a folder of jobs in wide/, and the seed of their data.
type suite struct {
	measure, folder string
	seed            int
}

// The held-out jobs show whether what was tuned for the others is general, so they are never profiled.
var (
	tuningSuite  = suite{measure: "wide", folder: "jobs", seed: 0}
	heldOutSuite = suite{measure: "held-out", folder: "held-out", seed: 1}
)

// job is a workflow that writes one file. The keys that begin with x-, which Reprise ignores, tell the peers what to do.
type job struct {
	name, path string
	// fromSQL has Reprise run the job's SQL in place of its workflow.
	fromSQL bool
	// SQL gives the same rows in DuckDB. It may name ${data}.
	SQL string `yaml:"x-sql"`
	// Polars gives them as a LazyFrame, in Python, where the SQL interface of Polars lacks something.
	Polars string `yaml:"x-polars"`
	// Copy is the options with which DuckDB writes them.
	Copy string `yaml:"x-copy"`
	// Ordered says that the order of the rows is part of the answer.
	Ordered bool `yaml:"x-ordered"`
	// Uncounted says how DuckDB's work differs, if it has no like. Such a job is in no mean.
	Uncounted string `yaml:"x-uncounted"`
	// Params holds the default of the file that the job writes, whose name gives the format.
	Params struct{ Out string }
}

// jobs reads those of the suite's jobs whose names match one of some globs, with commas between.
func (s suite) jobs(globs string) (jobs []job, err error) {
	for glob := range strings.SplitSeq(globs, ",") {
		paths, err := filepath.Glob(filepath.Join("wide", s.folder, strings.TrimSpace(glob)+".yaml"))
		if err != nil {
			return nil, fmt.Errorf("-jobs %s: %w", glob, err)
		}
		for _, path := range paths {
			j := job{name: strings.TrimSuffix(filepath.Base(path), ".yaml"), path: path}
			text, err := os.ReadFile(path)
			if err == nil {
				err = yaml.Unmarshal(text, &j)
			}
			if err != nil {
				return nil, fmt.Errorf("%s: %w", path, err)
			}
			jobs = append(jobs, j)
		}
	}
	return jobs, nil
}

// sqlOn gives the job's SQL for the tables in a folder.
func (j job) sqlOn(data string) string { return strings.ReplaceAll(j.SQL, "${data}", data) }

// copyTo gives the statement that writes the job's rows to a file.
func (j job) copyTo(data, out string) string {
	statement := fmt.Sprintf("copy (%s) to '%s'", j.sqlOn(data), out)
	if j.Copy != "" {
		statement += " (" + j.Copy + ")"
	}
	return statement
}

// output names the file that an engine writes in a folder.
func (j job) output(folder, engine string) string {
	return filepath.Join(folder, engine+"-"+filepath.Base(j.Params.Out))
}

// isArrow reports whether a file has the one format that DuckDB can neither write nor read.
func isArrow(path string) bool { return filepath.Ext(path) == ".arrow" }
