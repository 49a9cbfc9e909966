package property

import (
	"cmp"
	"reflect"
	"regexp"
	"strings"
	"sync"

	"github.com/reprise-flow/reprise/plan"

	"go.yaml.in/yaml/v3"

	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/ops/builtin"
	"github.com/reprise-flow/reprise/workflow"
)

// countedPrefix turns the name of a built-in type into that of its counting wrapper.
const countedPrefix = "counted_"

// counter counts the starts of steps. It knows an operator by its line, since a name in a setting would enter the key.
type counter struct {
	mutex  sync.Mutex
	starts map[start]int
}

type start struct {
	line  ops.Line
	phase string
}

// wrapping is a settings struct that embeds a wrapper.
type wrapping interface {
	ops.Settings
	wrap(w wrapper)
}

// wrapper binds a built-in type with the settings of the struct that embeds it.
type wrapper struct {
	counter      *counter
	outer, inner ops.Settings
}

func (w *wrapper) wrap(with wrapper) { *w = with }

func (w *wrapper) Bind(b *ops.Binder) []ops.Step {
	outer, inner := reflect.ValueOf(w.outer).Elem(), reflect.ValueOf(w.inner).Elem()
	for i := 1; i < outer.NumField(); i++ {
		inner.FieldByName(outer.Type().Field(i).Name).Set(outer.Field(i))
	}
	return countedSteps{w.inner, w.counter, ""}.Bind(b)
}

// countedSteps counts the starts of some settings' steps, under their own phases or another.
type countedSteps struct {
	ops.Settings
	counter *counter
	phase   string
}

func (c countedSteps) Bind(b *ops.Binder) []ops.Step {
	steps := c.Settings.Bind(b)
	for i, step := range steps {
		steps[i].Start = func(env ops.Env) ops.Factory {
			c.counter.mutex.Lock()
			c.counter.starts[start{b.Lines["type"], cmp.Or(c.phase, step.Phase)}]++
			c.counter.mutex.Unlock()
			return step.Start(env)
		}
	}
	return steps
}

// countRewritten is a last rewrite, which has the steps that the others have made counted too.
func (c *counter) countRewritten(before plan.Logical) plan.Logical {
	after := before.Clone()
	for i, n := range after.Nodes {
		if n.Recipe != nil && strings.HasPrefix(n.Written[0].Type, countedPrefix) {
			after.Nodes[i].Settings = countedSteps{n.Settings, c, n.Phase}
		}
	}
	return after
}

// copyMarks tell apart steps that start alike: a source that is read again, and filters on two tables of one name.
var copyMarks = regexp.MustCompile(`/for_.*$|_\d$`)

// countedAs returns the id under which a step's starts are counted.
func countedAs(id string) string { return copyMarks.ReplaceAllString(id, "") }

func (c *counter) definitions() []ops.Definition {
	var all []ops.Definition
	for _, d := range builtin.Definitions() {
		newOuter, newInner := countedSettings[d.Type], d.New
		if newOuter == nil {
			continue
		}
		d.Type, d.New = countedPrefix+d.Type, func() ops.Settings {
			outer := newOuter()
			outer.wrap(wrapper{c, outer, newInner()})
			return outer
		}
		all = append(all, d)
	}
	return all
}

// take returns the starts since it was last called.
func (c *counter) take() map[start]int {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	starts := c.starts
	c.starts = map[start]int{}
	return starts
}

// started returns how often each step has started in the latest run, by its id.
func (h *history) started(w *workflow.Workflow) map[string]int {
	var document struct {
		Operators map[string]struct{ Type yaml.Node }
	}
	h.must(yaml.Unmarshal(w.Document().Text, &document))
	nameAt := map[ops.Line]string{}
	for name, o := range document.Operators {
		nameAt[ops.Line(o.Type.Line)] = name
	}
	counts := map[string]int{}
	for s, count := range h.counter.take() {
		counts[strings.TrimSuffix(nameAt[s.line]+"/"+s.phase, "/")] += count
	}
	return counts
}
