// Package reprise is a dataflow runtime that saves results at operators' output ports, and on the next run skips all
// that they cover. To use it from Go, start with packages node, client and workflow.
package reprise
