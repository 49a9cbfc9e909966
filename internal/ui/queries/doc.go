// Package queries presents a workflow's SQL as its author wrote it. A view, CTE or query runs as several ordinary operators, its
// parts. This package folds the steps of those into one for each name, words its reason, and finds its text.
//
// It never fails: SQL that cannot be read is left out, and a report without SQL is returned as it is.
package queries
