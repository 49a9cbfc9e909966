package expr

import (
	"bytes"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/reprise-flow/reprise/internal/format/jsonscan"
	"github.com/reprise-flow/reprise/internal/sql/expr/jsonpath"
	"github.com/reprise-flow/reprise/internal/vec"
)

var jsonFunctions = withAliases(map[string]function{
	"json_extract":        atPath(vec.Text, writeJSON, pathArg),
	"json_extract_string": atPath(vec.Text, writeJSONText, pathArg),
	"json_array_length":   atPath(vec.Int, countJSONElements, pathArg.or(textLiteral("$"))),
	"json_keys":           atPath(vec.List(vec.Text), listJSONKeys, pathArg.or(textLiteral("$"))),
	"json_valid":          gives(vec.Boolean, totalRowwise(func(r *row) error { return r.setBool(jsonpath.Valid(r.text(0))) }), textArg("json")),
}, map[string]string{"json_extract_path": "json_extract", "json_extract_path_text": "json_extract_string"})

// pathArg takes an int as an index in an array.
var pathArg = param{name: "path", take: func(t *term, name string) (*term, error) {
	t = adapt(t, vec.Text)
	if t.typ == vec.Int {
		return concat([]*term{textLiteral("$["), t, textLiteral("]")})
	}
	return require(t, vec.Text, name)
}}

// atPath defines a function of the value at a path, which gives null where there is none.
//
//go:noinline
func atPath(typ vec.Type, f func(*row, jsontext.Value) error, path param) function {
	return define(func(args []*term) (*term, error) {
		return compiled(typ, args, 1, jsonpath.Parse, func(r *row, p jsonpath.Path) error {
			value, valid := p.Find(r.text(0))
			if !valid {
				return fmt.Errorf("%s is not valid JSON; json_valid tells such rows apart", r.show(0))
			}
			if value != nil {
				return f(r, value)
			}
			return r.setNull()
		})
	}, textArg("json"), path)
}

func writeJSON(r *row, value jsontext.Value) (err error) {
	if !hasEscapes(value) {
		r.out.Bytes = jsonscan.AppendCompact(r.out.Bytes, value)
		return nil
	}
	r.out.Bytes, err = jsontext.AppendFormat(r.out.Bytes, value, jsontext.AllowDuplicateNames(true))
	return err
}

func hasEscapes(value []byte) bool { return bytes.IndexByte(value, '\\') >= 0 }

func writeJSONText(r *row, value jsontext.Value) (err error) {
	switch value[0] {
	case 'n':
		return r.setNull()
	case '"':
		if !hasEscapes(value) {
			return r.write(value[1 : len(value)-1])
		}
		r.out.Bytes, err = jsontext.AppendUnquote(r.out.Bytes, value)
		return err
	default:
		return writeJSON(r, value)
	}
}

func countJSONElements(r *row, value jsontext.Value) error { return r.setInt(jsonpath.Length(value)) }

func listJSONKeys(r *row, value jsontext.Value) error {
	for key := range jsonpath.Keys(value) {
		r.out.Children[0].AppendBytes(key)
	}
	return nil
}
