package main

import "testing"

func TestPythonVersion(t *testing.T) {
	for module, want := range map[string]string{
		"v1.2.3":                               "1.2.3",
		"v1.2.3+dirty":                         "1.2.3+dirty",
		"v1.2.3-rc.1":                          "1.2.3rc1",
		"v1.2.3-alpha2":                        "1.2.3a2",
		"v1.2.3-beta.10":                       "1.2.3b10",
		"v1.2.3-Try-it":                        "1.2.3.dev0+try.it",
		"v0.0.0-20270102094649-012345678901":   "0.0.0.dev20270102094649+g012345678901",
		"v1.2.4-0.20270102094649-abcdef012345": "1.2.4.dev20270102094649+gabcdef012345",
		"v1.2.4-0.20270102094649-abcdef012345+dirty": "1.2.4.dev20270102094649+gabcdef012345.dirty",
		"v1.2.3-rc.1.0.20270102094649-abcdef012345":  "1.2.3rc1.post0.dev20270102094649+gabcdef012345",
		"(devel)": "0.0.0.dev0",
	} {
		if got := pythonVersion(module); got != want {
			t.Errorf("%s becomes %s, want %s", module, got, want)
		}
	}
}
