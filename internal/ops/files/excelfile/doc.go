// Package excelfile owns the operators read_excel and write_excel: their settings, and the columns of several workbooks
// together. The format itself is in package xlsx. Errors name the file.
package excelfile
