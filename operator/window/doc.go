// Package window owns the window operator.
package window

import "github.com/reprise-flow/reprise/operator"

// Definitions are the package's operator types.
var Definitions []operator.Definition
