package main

import (
	"bytes"
	"encoding/json"
	"os"
	"runtime"
	"strings"
	"time"
)

// results is the JSON file.
type results struct {
	Ended   time.Time `json:"ended"`
	System  string    `json:"system"`
	Scale   int       `json:"scale"`
	Threads int       `json:"threads"`
	Runs    int       `json:"runs"`
	Figures []result  `json:"figures"`
}

// result is a figure in the JSON file. Ratio is Reprise's quantity over the other, and Speedup the reverse.
type result struct {
	Measure string   `json:"measure"`
	Name    string   `json:"name"`
	Reprise quantity `json:"reprise,omitzero"`
	Against quantity `json:"against,omitzero"`
	Ratio   float64  `json:"ratio,omitzero"`
	Speedup float64  `json:"speedup,omitzero"`
	Target  string   `json:"target,omitzero"`
	Verdict string   `json:"verdict,omitzero"`
}

func writeJSON(o options, figures []figure) error {
	if o.jsonPath == "" {
		return nil
	}
	all := results{
		Ended: time.Now().UTC().Truncate(time.Second), System: runtime.GOOS + "/" + runtime.GOARCH,
		Scale: o.scale, Threads: o.threads, Runs: o.runs,
	}
	for _, f := range figures {
		r := result{
			Measure: f.measure, Name: f.name, Reprise: f.reprise, Against: f.against,
			Ratio: f.ratio, Target: f.target, Verdict: strings.ToLower(f.verdict()),
		}
		if f.quicker {
			r.Ratio, r.Speedup = 0, f.ratio
		}
		all.Figures = append(all.Figures, r)
	}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(all); err != nil {
		return err
	}
	return os.WriteFile(o.jsonPath, text.Bytes(), 0o644)
}
