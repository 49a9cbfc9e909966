// Package vec owns the data that operators work on: types, schemas, column vectors, batches and their positions.
//
// A vector holds its values in Arrow's buffer layout wherever a Go loop can work on that layout directly, so such
// columns become Arrow arrays without a copy. Nulls and booleans take a byte a row, and dates and decimals of up to
// 18 digits take 64 bits; ToArrow and FromArrow convert those.
//
// A vector or batch that has been handed on is immutable and belongs to the collector. Functions here return errors
// for bad values and panic only when a caller breaks a stated precondition.
package vec
