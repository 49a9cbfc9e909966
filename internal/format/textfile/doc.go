// Package textfile owns what the text formats share: unpacking and decoding a file, cutting its text into chunks of
// whole rows, examining those in parallel, reading the parts of the file again, and writing rows in parallel.
//
// Errors give the line and the cause, and leave it to the caller to name the file.
package textfile
