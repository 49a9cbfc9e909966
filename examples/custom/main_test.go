package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

// The example becomes a module of its own, outside the checkout, which imports this one.
func TestAnotherModuleRunsItsOperatorAndReusesIt(t *testing.T) {
	checkout, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	copyFile := func(name string, oldNew ...string) {
		t.Helper()
		text, err := os.ReadFile(name)
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, filepath.Base(name)), []byte(strings.NewReplacer(oldNew...).Replace(string(text))), 0o666)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	run := func(line string, wants ...string) {
		t.Helper()
		words := strings.Fields(line)
		command := exec.CommandContext(t.Context(), words[0], words[1:]...)
		command.Dir, command.Env = dir, append(os.Environ(), "REPRISE_WAREHOUSE=", "REPRISE_CATALOG=", "REPRISE_CLUSTER=")
		out, err := command.CombinedOutput()
		for _, want := range append(wants, "") {
			if err != nil || !strings.Contains(strings.Join(strings.Fields(string(out)), " "), want) {
				t.Fatalf("%s: %v, or no %q in\n%s", line, err, want, out)
			}
		}
	}
	const module = "github.com/reprise-flow/reprise"
	copyFile("../../go.mod", "module "+module, "module example.org/words\nrequire "+module+" v0.0.0\nreplace "+module+" => "+strconv.Quote(checkout))
	copyFile("../../go.sum")
	copyFile("words.yaml")
	copyFile("main.go")
	run("go build -buildvcs=false -o words.exe")
	run("./words.exe operators word_count", "The text to count")
	run("./words.exe run words.yaml", "three short words 3", "ran counted")
	run("./words.exe run words.yaml --set least=2", "two words 2", "reused counted")

	copyFile("main.go", "strings.Fields(texts.Value(row))", `strings.Split(texts.Value(row), "o")`)
	run("go build -buildvcs=false -o words.exe")
	run("./words.exe run words.yaml", "two words 3", "ran counted", "the program was built again")
}
