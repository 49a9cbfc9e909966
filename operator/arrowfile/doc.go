// Package arrowfile owns read_arrow and write_arrow.
package arrowfile

import "github.com/reprise-flow/reprise/operator"

// Definitions are the package's operator types.
var Definitions []operator.Definition
