// Package rowwise owns the operators that keep their input's order: filter, derive, select, split, throttle and union.
// While running, they fail only when an expression does, or when a value does not fit a union's common type.
package rowwise
