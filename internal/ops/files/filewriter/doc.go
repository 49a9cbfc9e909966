// Package filewriter owns what all writers share: one worker takes the rows in order, and the file appears whole or not
// at all. A writer fails when its path cannot be written or promises another format, or when its format cannot hold a value.
//
// With `partition_by` the path is a folder. Each partition is then such a file, and a manifest says which are the writer's to replace or remove.
// In a cluster every node encodes some partitions, and the controller's node alone puts them in place.
package filewriter
