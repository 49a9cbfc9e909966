// Package partition owns the columns that folders named key=value give to the files below them, as Hive, Spark and
// others lay out a table. Every file reader takes three steps: Find reads the folders' names, Folders.Match joins their
// keys to the files' own columns, and Folders.Bind gives a Filler for the rows. The column of `filename` takes the same way, after
// Folders.AddFilename. Before any of that, Choose tells which files a filter leaves.
// For writers, a Speller names such folders.
//
// It looks only at paths, so every node of a cluster finds the same. Binding fails if a value does not fit its column.
package partition
