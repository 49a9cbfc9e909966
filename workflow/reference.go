package workflow

import (
	"fmt"
	"reflect"

	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/vec"
)

// Reference describes an operator type to users.
type Reference struct {
	Type    string `json:"type"`
	Summary string `json:"summary"`
	// Inputs are the keys that name its inputs, and Outputs its ports.
	Inputs   []string  `json:"inputs"`
	Outputs  []string  `json:"outputs"`
	Settings []Setting `json:"settings"`
}

// Setting describes one setting.
type Setting struct {
	Name string `json:"name"`
	// Takes says in words what its value is. OneOf lists the values, if there are few.
	Takes    string   `json:"takes"`
	OneOf    []string `json:"one_of,omitempty"`
	Required bool     `json:"required"`
	// Default is a string, bool, int64 or float64, or nil.
	Default any    `json:"default,omitempty"`
	Doc     string `json:"doc"`

	schema object
}

// Describe returns the reference of an operator type.
func Describe(d ops.Definition) Reference {
	return Reference{
		Type: d.Type, Summary: d.Summary, Settings: describeFields(d.New()),
		Inputs: append([]string{}, inputKeys[d.Arity]...), Outputs: append([]string{}, d.Outputs...),
	}
}

// CommonSettings describes the settings that every operator takes.
func CommonSettings() []Setting { return describeFields(&common{}) }

func describeFields(settings any) []Setting {
	described := []Setting{}
	for _, f := range fieldsOf(settings) {
		s := Setting{Name: f.name, OneOf: f.oneOf, Required: f.required, Doc: f.doc}
		s.Takes, s.schema = shapeOf(f.value.Type())
		switch value := f.value.Interface(); value.(type) {
		case string, bool, int64, float64:
			if !f.required && value != "" {
				s.Default = value
			}
		}
		described = append(described, s)
	}
	return described
}

// shapeOf returns what a setting of a Go type takes, in words and as a JSON Schema.
func shapeOf(t reflect.Type) (words string, schema object) {
	switch reflect.Zero(t).Interface().(type) {
	case string:
		return "text", scalar
	case bool:
		return "true or false", orParam(object{"type": "boolean"})
	case int64:
		return "whole number", orParam(object{"type": "integer"}, numeral)
	case float64:
		return "number", orParam(object{"type": "number"}, numeral)
	case vec.Type:
		return "type", text
	case ops.Column:
		return "column", scalar
	case ops.Upstream:
		return "input", scalar
	case ops.Expr:
		return "expression", scalar
	case ops.SortKey:
		return "expression [asc|desc] [nulls first|last]", text
	case ops.GroupKey:
		return "column, expression, or name: expression", anyOf(scalar, mappingOf(scalar))
	case ops.Cell:
		return "cell", scalar
	case ops.Target, ops.Path:
		return "path", text
	case ops.Secret, ops.ForeignSQL:
		return "text", text
	case ops.Code:
		return "code", text
	case ops.Value:
		return "any value", object{}
	case ops.Files:
		return "file, glob, or list of them", oneOrList(text)
	case ops.Declared:
		return "name: type, or auto", orParam(mappingOf(text), object{"const": "auto"})
	case ops.ColumnPairs:
		return "list of column, or left: right", oneOrList(anyOf(scalar, mappingOf(scalar)))
	}
	switch {
	case t.Kind() == reflect.Pointer:
		return shapeOf(t.Elem())
	case t.Kind() == reflect.Slice && isEntry(t.Elem()):
		words, schema = shapeOf(t.Elem().Field(entryValue).Type)
		return "name: " + words, mappingOf(schema)
	case t.Kind() == reflect.Slice:
		words, schema = shapeOf(t.Elem())
		return "list of " + words, oneOrList(schema)
	}
	panic(fmt.Sprintf("a setting cannot have the type %s", t))
}
