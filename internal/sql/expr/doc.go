// Package expr owns SQL expressions: their syntax, their types and their evaluation over batches.
//
// Parse makes a Node, whose canonical text goes into cache keys. Bind checks a Node against a Scope, folds its
// constants and makes a tree of terms, each of which runs one loop over a batch. Nodes and Bounds are immutable, so
// goroutines may share them. Equal parts of one expression, or of several that Together has joined, are computed once.
//
// Parse fails at the first syntax error and says where it is. Bind joins all independent problems. Evaluation fails
// when some row that is not null reaches an operation that has no result for it, and names the values; so whether it
// fails depends on the rows alone, not on how they are batched or coded. docs/expressions.md defines the language,
// and docs/functions.md lists the functions.
//
// A function that returns a loop is marked go:noinline. Where the compiler inlines such a function, it makes a copy of the loop in
// which it inlines nothing.
package expr
