// Package workflow owns the workflow format: reading a file, building one in Go, checking it, and compiling it into
// steps whose ports have cache keys.
//
// Compile finds all of a workflow's problems before anything runs, and returns them as one Failure of the kind
// INVALID, each with its file, line and operator.
package workflow
