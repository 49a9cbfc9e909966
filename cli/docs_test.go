package cli

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/reprise-flow/reprise/internal/testkit"
)

func projectFile(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(testkit.Root(t), name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// The README's commands, on a smaller copy of the example.
func TestREADMECommands(t *testing.T) {
	s := newShell(t, strings.Replace(projectFile(t, "examples/sales.yaml"), "50_000_000", "50_000", 1))
	commands := regexp.MustCompile(`(?m)^go run \./cmd/reprise ([^#\n]*)`).FindAllStringSubmatch(projectFile(t, "README.md"), -1)
	wants := []string{"Ran 12 of 12 steps", "Ran 5 of 12 steps"}
	if len(commands) != len(wants) {
		t.Fatalf("the README has the commands %q", commands)
	}
	for i, command := range commands {
		s.run(strings.Replace(command[1], "examples/sales.yaml", "f.yaml", 1), 0, "Lisbon", wants[i])
	}
}
