package texttest

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/reprise-flow/reprise/internal/exec/spill"
	"github.com/reprise-flow/reprise/internal/files/source"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/testkit"
	"github.com/reprise-flow/reprise/internal/vec"
)

// History is a reader whose files change between runs.
type History struct {
	t       *testing.T
	dir     string
	bind    func(b *ops.Binder, path ops.Files) []ops.Step
	memory  testkit.Memory
	content map[string]string
	// rows has those of each slice so far, by its schema and key.
	rows map[string]string
	// Step is the latest, if there was one.
	Step ops.Step
}

// NewHistory begins without files.
func NewHistory(t *testing.T, bind func(b *ops.Binder, path ops.Files) []ops.Step) *History {
	return &History{t: t, dir: t.TempDir(), bind: bind, memory: testkit.Memory{}, content: map[string]string{}, rows: map[string]string{}}
}

// Put writes a file.
func (h *History) Put(name, content string) *History {
	path := filepath.Join(h.dir, name)
	Must(h.t, os.MkdirAll(filepath.Dir(path), 0o700))
	Must(h.t, os.WriteFile(path, []byte(content), 0o600))
	h.content[name] = content
	return h
}

// Append adds to a file's end.
func (h *History) Append(name, more string) *History { return h.Put(name, h.content[name]+more) }

// Remove deletes a file.
func (h *History) Remove(name string) *History {
	Must(h.t, os.Remove(filepath.Join(h.dir, name)))
	delete(h.content, name)
	return h
}

// Rename gives a file another name.
func (h *History) Rename(name, to string) *History { return h.Put(to, h.content[name]).Remove(name) }

// outcome returns the step, and all that a user would see of it.
func (h *History) outcome(memory testkit.Memory) (step ops.Step, seen string, err error) {
	var path ops.Files
	for name := range h.content {
		file := Files(h.t, filepath.Join(h.dir, name)).List[0]
		file.Name = name
		path.List = append(path.List, file)
	}
	slices.SortFunc(path.List, func(a, b source.File) int { return strings.Compare(a.Name, b.Name) })
	b, problems := Binder(h.t.Context(), memory)
	b.Stash = spill.NewStash(spill.NewBudget(1<<30), 0)
	b.DependOnFolders = func(string, []byte) {}
	warnings := Warnings(b)
	steps := h.bind(b, path)
	if *problems != nil {
		return step, (*problems).Error(), *problems
	}
	table, err := Read(h.t, steps[0], 1, 5)
	return steps[0], fmt.Sprint(table, err, *warnings), err
}

// Run checks that the reader gives the rows, warnings and errors that it would if it remembered nothing, and that each slice
// has the rows of any earlier one with its key. It returns the rows of the new slices, as in `1 "x" / 2 "y" | 3 "z"`, or the error.
func (h *History) Run() (fresh string) {
	h.t.Helper()
	step, got, err := h.outcome(h.memory)
	if _, want, _ := h.outcome(testkit.Memory{}); got != want {
		h.t.Fatalf("for %q\n got %.3000s\nwant %.3000s", h.content, got, want)
	}
	if h.Step = step; err != nil {
		return err.Error()
	}
	var added []string
	for i, slice := range step.Slices {
		schema, rows, _ := strings.Cut(ReadSlice(h.t, step, i).String(), " / ")
		key := schema + string(slice.Key[:])
		if earlier, seen := h.rows[key]; !seen {
			added = append(added, rows)
		} else if earlier != rows {
			h.t.Fatalf("for %q, slice %d has %s, but its key stood for %s", h.content, i, rows, earlier)
		}
		h.rows[key] = rows
	}
	return strings.Join(added, " | ")
}

// Want runs the reader, and checks what Run returns.
func (h *History) Want(fresh string) {
	h.t.Helper()
	if got := h.Run(); got != fresh {
		h.t.Fatalf("for %.300q\n got %s\nwant %s", h.content, got, fresh)
	}
}

// Wander runs the reader after each of some random changes to two files. Each starts with head, and gets rows from the function,
// which may be cut anywhere. It returns how many of the runs had a file of several slices.
func (h *History) Wander(random *rand.Rand, changes int, head string, row func() string) (stretched int) {
	h.t.Helper()
	// written has all that each file's writer has made, of which the file holds a prefix.
	written := map[string]string{"a": head, "b": head}
	for range changes {
		name := []string{"a", "a", "a", "b"}[random.IntN(4)]
		size := -1
		switch random.IntN(12) {
		case 0:
			written[name] = head
		case 1:
			lines := strings.SplitAfter(written[name][len(head):], "\n")
			written[name] = head + strings.Join(lines[:random.IntN(len(lines))], "")
		case 2:
			written[name] = strings.Replace(written[name], "1", "2", 1)
		case 3, 4, 5:
			written[name] += row()
			size = max(0, len(written[name])-1-random.IntN(4))
		default:
			for range 1 + random.IntN(3) {
				written[name] += row()
			}
		}
		if size < 0 {
			size = len(written[name])
		}
		h.Put(name, written[name][:size]).Run()
		stretched += vec.Bit(len(h.Step.Slices) > len(h.content))
	}
	return stretched
}
