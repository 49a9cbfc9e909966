package workflow

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"

	pb "github.com/reprise-flow/reprise/proto"
)

// MaxSize is the most bytes that a workflow's text may have.
const MaxSize = 16 << 20

// Workflow is a workflow's text and the folder that its paths start from. It is checked when it is planned or run.
type Workflow struct {
	document *pb.Document
	name     func() (string, error)
}

func newWorkflow(document *pb.Document) *Workflow {
	return &Workflow{document, sync.OnceValues(func() (string, error) { return Name(document) })}
}

// Name returns the name that the workflow's results are kept under.
func (w *Workflow) Name() (string, error) { return w.name() }

// Load reads a workflow file.
func Load(file string) (*Workflow, error) {
	text, err := readAtMost(file, MaxSize+1)
	if err != nil {
		return nil, pb.Invalidf("cannot read the workflow %s: %v", file, errors.Unwrap(err))
	}
	dir, err := filepath.Abs(filepath.Dir(file))
	if err != nil {
		return nil, err
	}
	return newWorkflow(&pb.Document{Text: text, File: []byte(file), Dir: []byte(dir)}), nil
}

func readAtMost(file string, size int64) ([]byte, error) {
	f, err := os.Open(file)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(io.LimitReader(f, size))
}

// Document returns the workflow as it travels to a node.
func (w *Workflow) Document() *pb.Document { return w.document }

// Name returns the name that a workflow's results are kept under. Other problems of the workflow do not matter here.
func Name(document *pb.Document) (string, error) {
	p := newParser(document)
	name := p.name(p.head())
	if name == "" {
		return "", p.problems.err()
	}
	return name, nil
}

// Digest stands for a workflow's exact text.
func Digest(document *pb.Document) string {
	return fmt.Sprintf("%x", sha256.Sum256(document.GetText()))
}

func stem(file string) string {
	if file == "" {
		return ""
	}
	return pb.Clean(strings.TrimSuffix(filepath.Base(file), filepath.Ext(file)))
}

// Operators returns the names of a workflow's operators and then of its CTEs, as far as they can be read.
func Operators(document *pb.Document) []string {
	p := newParser(document)
	all := p.outlined(p.top())
	names := namesOf(all)
	for _, d := range all {
		names = append(names, d.cteNames()...)
	}
	return names
}

// IsNamed reports whether a workflow states its name, in place of leaving that to its file.
func IsNamed(document *pb.Document) bool {
	_, named := newParser(document).head().get("name")
	return named
}

// CheckNamed refuses a workflow that leaves its name to its file. On a cluster, users share results by that name.
func CheckNamed(document *pb.Document) error {
	p := newParser(document)
	top := p.head()
	if _, named := top.get("name"); top == nil || named {
		return nil // compiling reports any other problem
	}
	how := ""
	if IsScript(document) {
		how = ", as a first line such as `-- name: sales`"
	}
	return pb.Invalidf("%s has no `name`; on a cluster, results and history are shared by that name, so add one%s", document.GetFile(), how)
}
