// Package xlsx owns Excel's workbook format: finding a sheet, its cells and their types, and writing a workbook.
//
// A sheet is read in two passes, each as a stream. Examine gives a Survey: the header's row, and which kinds of cell each
// column has. A Reader then makes batches. Only the workbook's shared texts are held, in memory within a budget and else on disk.
//
// Errors name the cell where there is one, and leave it to the caller to name the file.
package xlsx
