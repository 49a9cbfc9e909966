// Package json owns tables as JSON: where a file's rows are, the types that their values fit, and writing them.
//
// A file is read in two passes. Examine reads all of it and gives a Survey: the Shape of its rows, and the parts that
// can be parsed apart. Infer turns the shapes of a column into a Reading, and a Reader then makes batches of one part.
// If it is given the index that Examine made of the part, it touches only the values that it wants.
//
// A cursor walks the text with jsonscan, and guesses each key from the one before. Only text that is malformed goes to a
// general parser, which says what is wrong with it.
//
// Nothing is dropped or rounded. Values that no type holds are kept as their JSON text. What is malformed is an error
// that gives the line, the cause and the setting of read_json that mends it. Errors leave it to the caller to name
// the file.
package json
