package cli

import (
	"encoding/xml"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/reprise-flow/reprise/internal/testkit"
)

const (
	awkwardName = `_a"]; \N <b>&amp; #35; *é*`
	awkwardPlan = "params: {n: 1}\noperators:\n  '" + awkwardName + "': {type: range, count: 3, save: true}\n" +
		"  end: {type: limit, input: '" + awkwardName + "', count: $n}\n"
)

func TestMermaidSpellsOutAllButLettersAndDigits(t *testing.T) {
	s := newShell(t, awkwardPlan)
	s.run("run f.yaml --until end --set n=5", 0)
	const want = `flowchart LR
  classDef skipped stroke-dasharray: 4 4
  subgraph r1 ["level 0, region 1"]
    s0(["#95;a#34;#93;#59; #92;N #60;b#62;#38;amp#59; #35;35#59; #42;é#42;<br>reuse"]):::skipped
  end
  subgraph r0 ["level 1, region 0"]
    s1["end<br>run"]
  end
  s0 == cache read ==> s1
`
	if got := s.run("plan f.yaml --format mermaid", 0); got != want {
		t.Errorf("the drawing is\n%s", got)
	}
	s.run("plan f.yaml --format svg", exitUsage, "text, mermaid or dot")
}

func TestGraphvizShowsANameAsItIs(t *testing.T) {
	if _, err := exec.LookPath("dot"); err != nil {
		testkit.Lacks(t, "Graphviz on the PATH")
	}
	draw := exec.CommandContext(t.Context(), "dot", "-Tsvg")
	draw.Stdin = strings.NewReader(newShell(t, awkwardPlan).run("plan f.yaml --format dot", 0))
	svg, err := draw.Output()
	var drawn struct {
		Texts []string `xml:"g>g>text"`
	}
	if err == nil {
		err = xml.Unmarshal(svg, &drawn)
	}
	if want := []string{"level 0, region 0", awkwardName, "run", "end", "run"}; err != nil || !slices.Equal(drawn.Texts, want) {
		t.Errorf("it shows %q: %v", drawn.Texts, err)
	}
}
