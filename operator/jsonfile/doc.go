// Package jsonfile owns read_json and write_json.
package jsonfile

import "github.com/reprise-flow/reprise/operator"

// Definitions are the package's operator types.
var Definitions []operator.Definition
