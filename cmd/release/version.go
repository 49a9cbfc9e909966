package main

import (
	"regexp"
	"strings"
)

var (
	// moduleVersion has a Go module version's numbers, its pre-release, the time and commit of a pseudo-version, and its build.
	moduleVersion = regexp.MustCompile(`^v(\d+\.\d+\.\d+)(?:-(.*?))??(?:[-.](?:0\.)?(\d{14})-([0-9a-f]{12}))?(?:\+(.+))?$`)
	knownStage    = regexp.MustCompile(`^(alpha|a|beta|b|rc)\.?(\d+)$`)
	labelPart     = regexp.MustCompile(`[a-z0-9]+`)
)

// pythonVersion spells a Go module version as PEP 440 asks, so that both put releases and commits in the same order.
func pythonVersion(module string) string {
	parts := moduleVersion.FindStringSubmatch(module)
	if parts == nil {
		return "0.0.0.dev0" // Go found no commit to name
	}
	version, pre, stamp, commit, build := parts[1], strings.ToLower(parts[2]), parts[3], parts[4], parts[5]
	// labels become the local version, after a plus sign.
	var labels []string
	stage := knownStage.FindStringSubmatch(pre)
	switch {
	case stage != nil:
		version += strings.NewReplacer("alpha", "a", "beta", "b").Replace(stage[1]) + stage[2]
		if stamp != "" {
			version += ".post0" // the commit comes after that pre-release
		}
	case pre != "":
		labels = append(labels, pre)
		if stamp == "" {
			stamp = "0"
		}
	}
	if stamp != "" {
		version += ".dev" + stamp
	}
	if commit != "" {
		labels = append(labels, "g"+commit)
	}
	if local := labelPart.FindAllString(strings.Join(append(labels, build), "."), -1); local != nil {
		version += "+" + strings.Join(local, ".")
	}
	return version
}
