// Package answer holds a query's right answer and checks Reprise's CSV output against it, by value and in order.
// An error names the first cell that differs.
package answer
