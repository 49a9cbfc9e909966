// Package textreader owns what read_csv and read_json share: examining each file once and remembering what was found,
// sharing that among nodes, the stretches of a file that has grown, the columns of several files together, and the step that reads
// the files' parts.
//
// Its errors name the file. If the file has changed since it was fingerprinted, that is given as the cause.
package textreader
