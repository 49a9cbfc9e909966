// Package quickregexp matches regular expressions as package regexp does, but several times quicker on short texts.
//
// It runs regexp's own program by plain backtracking, without noting the states that it has visited, and takes a repeated
// character class as one loop. That could take exponential time, so it counts its steps, and leaves a text that needs too many
// to package regexp. Texts must be valid UTF-8.
package quickregexp
