// Package jsonscan finds where the parts of JSON text end, and checks their syntax on the way. It allocates nothing.
//
// Its functions take an offset and return a later one, or Malformed. They do not say what is wrong, and they do not
// check that the text is UTF-8.
package jsonscan
