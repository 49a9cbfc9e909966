package python

import (
	"bytes"
	"embed"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/apache/arrow/go/v17/arrow/ipc"

	"github.com/reprise-flow/reprise/internal/observe/trace"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/vec"
)

//go:embed bridge/*.py
var bridgeFiles embed.FS

// bridge gives the text of each of the bridge's modules, by its name.
var bridge = sync.OnceValue(func() map[string]string {
	modules := map[string]string{}
	entries, _ := bridgeFiles.ReadDir("bridge") // embedded files are always there
	for _, e := range entries {
		text, _ := bridgeFiles.ReadFile("bridge/" + e.Name())
		modules[strings.TrimSuffix(e.Name(), ".py")] = string(text)
	}
	return modules
})

// setup is what bridge/setup.py reads. Paths are bytes because they need not be UTF-8.
type setup struct {
	Folder, File                  []byte
	Roots                         [][]byte
	Attached                      [][2][]byte
	Code, Module, Function, Mode  string
	Args                          tagged
	Retries                       int64
	BatchRows, BatchBytes         int
	Input, Declared, Output       []byte
	Adds, Pooled, Asks, SetsAside bool
	Tables                        [][2]any
	Auto                          bool
	Threads                       int
	Filter                        *trace.Filter
	// Spare says that another setup follows, once the statements in Prelude have been run.
	Spare   bool
	Prelude []string
}

// manner is how a process takes its calls.
type manner struct {
	// pooled says that the calls are for rows or batches, and that one may fail without ending the process.
	pooled bool
	// threads is how many it makes at once, and asks says that it must ask before each.
	threads int
	asks    bool
	// tables is nil unless the function gets the rows of `inputs`.
	tables *tables
}

// givenSchema returns the columns that the function gets, or nil for a source.
func (c *call) givenSchema() vec.Schema {
	switch {
	case c.input == nil:
		return nil
	case c.pooled():
		return c.input.Schema.Pick(c.given)
	}
	return c.input.Schema
}

// replySchema returns the columns of a process's replies. A pool joins them to the input itself, so a row function tells each
// row's origin in a last column.
func (c *call) replySchema() vec.Schema {
	switch {
	case !c.pooled():
		return c.output
	case c.Mode == byRow:
		return append(slices.Clip(c.declared), vec.Field{Name: "#origin", Type: vec.Int})
	}
	return c.declared
}

// blankSetup says where the code is, and nothing of what it holds or does.
func (c *call) blankSetup() setup {
	s := setup{Folder: []byte(c.dir), Attached: [][2][]byte{}, Module: c.program.Module, Args: tag(ops.Value{}), Filter: filter()}
	switch {
	case c.Code == nil:
		s.File = []byte(c.program.Files[0].Path)
	case c.Code.File != "":
		s.File = []byte(c.Code.File)
	default:
		s.File = []byte(filepath.Join(c.dir, "<code>"))
	}
	for _, root := range c.program.Roots {
		s.Roots = append(s.Roots, []byte(root))
	}
	for _, f := range c.program.Files {
		s.Attached = append(s.Attached, [2][]byte{[]byte(f.Path)})
	}
	return s
}

func (c *call) setup(batchRows int, how manner) setup {
	s := c.blankSetup()
	for i, f := range c.program.Files {
		s.Attached[i][1] = f.Content
	}
	if c.Code != nil {
		s.Code = strings.Repeat("\n", max(int(c.Code.Line)-1, 0)) + c.Code.Text
	}
	s.Function, s.Mode, s.Args = c.Function, c.Mode, tag(ops.Value{Is: c.Args})
	s.Retries, s.SetsAside = c.Retries, c.setsAside()
	s.BatchRows, s.BatchBytes = batchRows, vec.BatchBytes
	s.Pooled, s.Threads, s.Asks = how.pooled, how.threads, how.asks
	s.Declared, s.Output = emptyStream(c.declared), emptyStream(c.replySchema())
	s.Adds, s.Auto = c.Adds != nil, c.isAuto()
	if c.input != nil {
		s.Input = emptyStream(c.givenSchema())
	}
	for _, table := range c.tables {
		s.Tables = append(s.Tables, [2]any{table.name, emptyStream(table.Schema)})
	}
	return s
}

// emptyStream returns an Arrow stream that has only its schema.
func emptyStream(schema vec.Schema) []byte {
	var stream bytes.Buffer
	_ = ipc.NewWriter(&stream, ipc.WithSchema(schema.Arrow())).Close() // a buffer takes anything
	return stream.Bytes()
}

// tagged is a value's kind, and then its text or its parts.
type tagged [2]any

func tag(v ops.Value) tagged {
	parts := []tagged{}
	switch is := v.Is.(type) {
	case ops.Scalar:
		if is.Type == vec.Timestamp || is.Type == vec.TimestampTZ {
			parsed, _ := vec.ParseTimestamp([]byte(is.Text))
			is.Text = strconv.FormatInt(parsed.Micros, 10)
		}
		return tagged{is.Type.String(), is.Text}
	case []ops.Value:
		for _, item := range is {
			parts = append(parts, tag(item))
		}
		return tagged{"list", parts}
	case []ops.Entry[ops.Value]:
		for _, e := range is {
			parts = append(parts, tagged{e.Name, tag(e.Value)})
		}
		return tagged{"mapping", parts}
	}
	return tagged{"null"}
}
