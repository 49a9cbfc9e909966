//go:build unix

package pythontest

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/reprise-flow/reprise/client"
	"github.com/reprise-flow/reprise/internal/observe"
	pb "github.com/reprise-flow/reprise/proto"
)

const secretFlow = `
	p: {type: python, file: f.py, returns: {n: int}%s}
	kept: {type: filter, input: p, where: n > %d}`

func TestASecretsValueDoesNotCount(t *testing.T) {
	t.Setenv("API_KEY", "first-value")
	p := newProject(t, fmt.Sprintf(secretFlow, "", 0), "f.py", `
		import os, subprocess
		def main():
			subprocess.run(["true"], env=dict(os.environ))
			return {"n": [1 + ("API_KEY" in os.environ)]}`)
	p.run()
	t.Setenv("API_KEY", "second-value")
	p.wantIn(p.reason(), "API_KEY changed")

	for _, force := range [][]string{nil, {"p"}} { // a result from before the setting, and then one from after it
		t.Setenv("API_KEY", "second-value")
		p.edit(fmt.Sprintf(secretFlow, ", secrets: [API_KEY]", 1))
		p.options.Force = force
		if ran := p.run().Steps[0].Status != client.Skipped; ran != (force != nil) {
			t.Errorf("with --force %q, p ran: %v", force, ran)
		}
		p.options.Force = nil
		t.Setenv("API_KEY", "third-value")
		p.wantNothingRun()
		p.must(os.Unsetenv("API_KEY"))
		p.wantNothingRun()
	}
	p.rewriteExecutions(func(x *pb.Execution) {
		for _, o := range x.Observations {
			if strings.Contains(o.String(), "API_KEY") && (o.Kind != string(observe.Secret) || o.Value != "") {
				t.Errorf("the catalog has %v", o)
			}
		}
	})
	p.edit(fmt.Sprintf(secretFlow, "", 1))
	p.wantIn(p.reason(), "API_KEY is no longer among its secrets")
}

func TestASecretIsLeftOutOfLogsAndErrors(t *testing.T) {
	t.Setenv("API_KEY", "sk-first\nsk-second")
	p := newProject(t, fmt.Sprintf(secretFlow, ", secrets: API_KEY", 0), "f.py", `
		import os
		def main():
			print("using", os.environ["API_KEY"])
			raise ValueError("refused " + os.environ["API_KEY"].split()[0])`)
	report, err := p.try()
	p.wantIn(fmt.Sprint(err), "refused ***")
	p.wantIn(logOf(report), "using ***")
	for _, file := range []string{"results/catalog.db", "results/catalog.db-wal"} {
		if text := p.read(file); strings.Contains(text, "sk-first") || strings.Contains(text, "sk-second") {
			t.Errorf("%s has the secret", file)
		}
	}
	p.edit(fmt.Sprintf(secretFlow, ", secrets: sk-first", 0))
	p.wantFailure("secrets takes the names of environment variables")
}
