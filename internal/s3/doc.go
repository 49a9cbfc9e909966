// Package s3 reads and writes the objects that s3:// URLs name, on the server that the standard AWS variables name.
// It never asks an instance-metadata service for anything.
//
// Every request has a time limit, and what may pass is tried a few times. The error of a request is an *fs.PathError.
// It wraps fs.ErrNotExist only if the server said that the bucket has no such key, and never wraps io.EOF, so a
// broken connection cannot be taken for a missing or short object.
package s3
