package workflow

import (
	"bytes"
	"maps"
	"reflect"
	"slices"

	"github.com/reprise-flow/reprise/internal/files/source"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/ops/python/pycode"
	"github.com/reprise-flow/reprise/internal/ops/sqlquery"
	pb "github.com/reprise-flow/reprise/proto"
)

// WithCode is Document with the files that the workflow includes and those of all Python and SQL operators attached, as they are now.
// The parameters' values may be part of their paths. Whatever is wrong or missing is left for compiling to report.
func (w *Workflow) WithCode(set map[string]string) *pb.Document {
	document, _ := w.withCode(set)
	return document
}

// withCode also returns the paths of the includes that could not be read.
func (w *Workflow) withCode(set map[string]string) (_ *pb.Document, missing []string) {
	mentions := func(kind string) bool { return bytes.Contains(w.document.Text, []byte(kind)) }
	if IsScript(w.document) || !mentions(pycode.OperatorType) && !mentions(sqlquery.SQL.Type) && !mentions("include") {
		return w.document, nil
	}
	p, disk := newParser(w.document), pycode.Disk{}
	p.read = func(path string) ([]byte, bool) {
		content, ok := disk.Read(path)
		if !ok && !source.IsRemote(path) {
			missing = append(missing, path)
		}
		return content, ok
	}
	top := p.top()
	p.readParams(top, set)
	p.gatherAll(top, disk)
	document := &pb.Document{Text: w.document.Text, File: w.document.File, Dir: w.document.Dir}
	for _, path := range slices.Sorted(maps.Keys(disk)) {
		document.Attachments = append(document.Attachments, &pb.Attachment{Path: []byte(path), Content: disk[path]})
	}
	return document, missing
}

func (p *parser) gatherAll(top entries, disk pycode.Disk) {
	if listed, ok := top.get("operators"); ok && p.script == nil {
		for _, e := range p.mapping(listed.value, "operators") {
			p.gatherCode(p.mapping(e.value, "an operator"), disk)
		}
	}
	for _, included := range p.includes(top) {
		included.in.gatherAll(included.top, disk)
	}
}

func (p *parser) gatherCode(keys entries, disk pycode.Disk) {
	kind, ok := keys.get("type")
	if !ok || kind.value.Value != pycode.OperatorType && kind.value.Value != sqlquery.SQL.Type {
		return
	}
	var file ops.Path
	var code ops.Code
	for name, into := range map[string]any{"file": &file, "code": &code} {
		if e, ok := keys.get(name); ok {
			p.decodeSetting(e, reflect.ValueOf(into).Elem())
		}
	}
	if kind.value.Value == sqlquery.SQL.Type {
		disk.Read(source.Absolute(p.dir(), file.Name))
	} else {
		pycode.Gather(p.dir(), file.Name, code.Text, disk.Read)
	}
}
