package engine

import "testing"

func TestRunMustUseEveryNodeAndLoseNone(t *testing.T) {
	for report, fair := range map[string]bool{
		`{"steps": [{"nodes": ["a"]}, {"nodes": ["a", "b"]}]}`: true,
		`{"steps": [{"nodes": ["a"]}, {"nodes": ["a"]}]}`:      false,
		`{"steps": [{"nodes": ["a", "b"]}], "restarts": 1}`:    false,
	} {
		if err := checkSpread([]byte(report), 2); (err == nil) != fair {
			t.Errorf("%s gives %v", report, err)
		}
	}
}
