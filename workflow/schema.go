package workflow

import (
	"slices"

	"github.com/reprise-flow/reprise/internal/ops"
)

// object is part of a JSON Schema.
type object = map[string]any

var (
	text = object{"type": "string"}
	// scalar is for a value that is read as it was written, whatever YAML takes it for.
	scalar = object{"type": []string{"string", "number", "boolean", "null"}}
	// numeral is a number that some YAML readers take for text, such as 1_000.
	numeral = object{"type": "string", "pattern": `^[-+]?[0-9.][0-9_.eE+-]*$`}
	ownKeys = object{"^x-": object{}}
)

func anyOf(schemas ...object) object { return object{"anyOf": schemas} }

func orParam(schemas ...object) object {
	return anyOf(append(schemas, object{"type": "string", "pattern": `^\$`})...)
}

func oneOrList(item object) object { return anyOf(item, object{"type": "array", "items": item}) }

func mappingOf(value object) object { return object{"type": "object", "additionalProperties": value} }

// Schema returns the JSON Schema of a workflow file with the registry's operator types, ready for encoding/json.
// It checks the file's shape; columns, types and expressions are for Compile.
func Schema(registry *ops.Registry) map[string]any {
	var cases []object
	for _, d := range registry.Definitions() {
		cases = append(cases, object{
			"if":   object{"properties": object{"type": object{"const": d.Type}}, "required": []string{"type"}},
			"then": operatorSchema(d),
		})
	}
	return object{
		"$schema": "http://json-schema.org/draft-07/schema#", "title": "Reprise workflow",
		"type": "object", "additionalProperties": false, "patternProperties": ownKeys,
		"anyOf": []object{{"required": []string{"operators"}}, {"required": []string{"include"}}},
		"properties": object{
			"name":        documented(scalar, "Results are kept per name. The default is the file's stem."),
			"description": documented(scalar, "A note for readers."),
			"params":      documented(mappingOf(oneOrList(scalar)), "Parameters and their defaults, which give their types."),
			"include":     documented(mappingOf(anyOf(text, includeSchema())), "Other files by name. Their operators are called NAME_OPERATOR here."),
			"operators": object{
				"description": "The operators by name, in any order.", "type": "object", "minProperties": 1,
				"additionalProperties": object{
					"type": "object", "required": []string{"type"}, "properties": object{"type": object{"enum": registry.Types()}}, "allOf": cases,
				},
			},
		},
	}
}

func documented(schema object, doc string) object {
	return object{"description": doc, "allOf": []object{schema}}
}

func includeSchema() object {
	schema := settingsSchema(describeFields(&includeSettings{}), object{}, nil)
	schema["type"] = "object"
	return schema
}

func operatorSchema(d ops.Definition) object {
	r, input := Describe(d), scalar
	if d.Arity == ops.ManyInputs {
		input = oneOrList(scalar)
	}
	properties := object{"type": documented(text, d.Summary)}
	required := []string{"type"}
	if d.Arity != ops.MaybeInput {
		required = append(required, r.Inputs...)
	}
	for _, key := range r.Inputs {
		properties[key] = documented(input, "An operator's NAME, or NAME.PORT.")
	}
	return settingsSchema(slices.Concat(r.Settings, CommonSettings()), properties, required)
}

// settingsSchema returns the schema of a mapping that has some settings besides the given properties.
func settingsSchema(settings []Setting, properties object, required []string) object {
	for _, s := range settings {
		if len(s.OneOf) > 0 {
			s.schema = orParam(object{"enum": s.OneOf})
		}
		property := documented(s.schema, s.Doc)
		properties[s.Name] = property
		if s.Default != nil {
			property["default"] = s.Default
		}
		if s.Required {
			required = append(required, s.Name)
		}
	}
	return object{"properties": properties, "required": required, "additionalProperties": false, "patternProperties": ownKeys}
}
