// Package pycode finds the local files that some Python code imports, without running Python. A client gathers them from
// its disk, and a node gathers the same ones from what the client sent. It also gives that code an identity, which leaves
// out its comments and layout.
//
// It may find a file that would never be imported, and misses imports by computed names, which are observed as the code
// runs. Nothing here fails: a file that cannot be read is not found.
package pycode
