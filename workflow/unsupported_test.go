package workflow_test

import (
	"strings"
	"testing"
)

func TestAMissingOperatorIsNotATypo(t *testing.T) {
	for settings, want := range map[string]string{
		"type: melt, input: in":       `the operator type "melt" is not supported; use unpivot`,
		"type: read_orc, path: a.csv": `the operator type "read_orc" is not supported`,
		"type: duckdb":                `the operator type "duckdb" is not supported; use sql`,
		"type: join, left: in, right: in, keys: a, kind: natural": `the kind "natural" is not supported`,
		"type: values, columns: {at: timetz}":                     `the type "timetz" is not supported`,
		"type: read_csv, path: a.csv, types: {a: HUGEINT}":        `the type "HUGEINT" is not supported; use decimal(38,0)`,
		"type: join, left: in, right: in, keys: a, kind: ful":     `unknown kind "ful"; did you mean "full"?`,
	} {
		_, err := compile(t, folder(t), "operators:\n  in: {type: read_csv, path: a.csv}\n  x: {"+settings+"}")
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", settings, err, want)
		}
	}
}
