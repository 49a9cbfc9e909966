package expr

import (
	"slices"

	"github.com/reprise-flow/reprise/internal/vec"
)

// This file tells a lambda's parameters from the row's columns. Both are written as columns, and a parameter hides any
// column that its name would find.

// parameterIndex returns the place of a name among a lambda's parameters, or -1.
func parameterIndex(params []string, name string) int {
	schema := make(vec.Schema, len(params))
	for i, param := range params {
		schema[i].Name = param
	}
	if alike := schema.Finder().Alike(name); len(alike) > 0 {
		return alike[0]
	}
	return -1
}

// freeNames returns the name of each column in the expression that is no parameter of a lambda within it.
func (n *Node) freeNames() (names []string) {
	if n.form == formColumn {
		return []string{n.text}
	}
	for _, operand := range slices.Concat(n.args, n.clauses.nodes()) {
		names = append(names, operand.freeNames()...)
	}
	if params, body := n.Lambda(); body != nil {
		names = slices.DeleteFunc(names, func(name string) bool { return parameterIndex(params, name) >= 0 })
	}
	return names
}

// withFreeNames returns a row-wise expression with its free names changed. A parameter that would hide one of the new
// names gets another name itself.
func (n *Node) withFreeNames(rename func(name string) string) *Node {
	renamed := *n
	if n.form == formColumn {
		renamed.text = rename(n.text)
	}
	renamed.args = nil
	params, body := n.Lambda()
	if body == nil {
		for _, arg := range n.args {
			renamed.args = append(renamed.args, arg.withFreeNames(rename))
		}
		return &renamed
	}
	var taken []string
	for _, name := range n.freeNames() {
		taken = append(taken, rename(name))
	}
	for _, param := range params {
		for parameterIndex(taken, param) >= 0 {
			param += "_"
		}
		taken = append(taken, param)
		renamed.args = append(renamed.args, &Node{form: formString, text: param})
	}
	renamed.args = append(renamed.args, body.withFreeNames(func(name string) string {
		if i := parameterIndex(params, name); i >= 0 {
			return renamed.args[i].text
		}
		return rename(name)
	}))
	return &renamed
}
