package cli

import (
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

func TestCompletion(t *testing.T) {
	s := newShell(t, late+"  $(touch x): {type: range, count: 1}\n")
	for line, want := range map[string]string{
		"run f":                  "yaml yml json sql :8",
		"run f.yaml --until l":   "orders late :4",
		"run f.yaml --set d":     "days= :6",
		"show f.yaml l":          "orders late :4",
		"show f.yaml late x":     ":4",
		"cache evict f.yaml a b": "orders late :4",
		"plan f.yaml --format m": "text mermaid dot :4",
		"show missing.yaml l":    ":4",
	} {
		if got := strings.Join(strings.Fields(s.run("__complete "+line, 0)), " "); got != want {
			t.Errorf("%s is completed with %q, want %q", line, got, want)
		}
	}
	s.run("__complete operators r", 0, "read_csv\n")
	if script := s.run("completion bash", 0); !strings.Contains(script, "__start_reprise") {
		t.Errorf("the script is %.200q", script)
	}
}

func TestEachCommandHasAnExampleThatParses(t *testing.T) {
	s, manual := shell{t}, projectFile(t, "docs/commands.md")
	var check func(*cobra.Command)
	check = func(command *cobra.Command) {
		path := command.CommandPath()
		s.run(strings.TrimPrefix(path, "reprise")+" --help", 0, "Examples:")
		if !strings.Contains(command.Example, path) {
			t.Errorf("%s has the example %q", path, command.Example)
		}
		if !command.HasParent() || command.Parent().Name() != "completion" {
			if !strings.Contains(manual, "`"+path) {
				t.Errorf("docs/commands.md lacks %s", path)
			}
		}
		for line := range strings.Lines(command.Example) {
			_, line, _ = strings.Cut(line, "reprise ")
			line = regexp.MustCompile(`"[^"]*"`).ReplaceAllString(line, "quoted") // a shell makes one word of it
			found, words, err := new(app).root().Find(strings.Fields(line[:strings.IndexAny(line+"\n", ">|)\n")]))
			if err == nil {
				if err = found.ParseFlags(words); err == nil {
					err = found.ValidateArgs(found.Flags().Args())
				}
			}
			if err != nil {
				t.Errorf("%s: %v", line, err)
			}
		}
		for _, sub := range command.Commands() {
			check(sub)
		}
	}
	check(new(app).root())
}
