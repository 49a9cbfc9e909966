package workflow

import (
	"slices"

	"go.yaml.in/yaml/v3"
	"google.golang.org/protobuf/proto"

	"github.com/reprise-flow/reprise/internal/vec"
)

// WithParamKinds returns the workflow for a caller that knows more of its parameters' values than their spelling shows:
// which are text even if they look like numbers, and which are lists. A list of texts is named in both. That matters only
// for those that a script uses without a default.
func (w *Workflow) WithParamKinds(texts, lists []string) *Workflow {
	document := proto.CloneOf(w.document)
	document.TextParams = texts
	document.ListParams = lists
	return newWorkflow(document)
}

// impliedParam returns a parameter for a value that was set without a default. Unless WithParamKinds has said
// otherwise, it has the type that the value shows.
func (s *script) impliedParam(name string) *param {
	isText := slices.Contains(s.document.GetTextParams(), name)
	shown := func(text string) *yaml.Node { return &yaml.Node{Kind: yaml.ScalarNode, Value: text} }
	if !slices.Contains(s.document.GetListParams(), name) {
		if isText {
			return scalarParam(vec.Text)
		}
		return scalarParam(defaultType(shown(s.set[name])))
	}
	list := &param{isList: true, itemType: vec.Text}
	if isText || list.setList(s.set[name]) != nil { // declareParam reports a list that cannot be read
		return list
	}
	items := &yaml.Node{Kind: yaml.SequenceNode}
	for _, text := range list.list {
		items.Content = append(items.Content, shown(text))
	}
	return s.listParam(items, "parameter "+name)
}
