// Package packagetest tests the Python package in python/, with a real interpreter and the real program. It has no other
// code. The test of an installed wheel is in cmd/release, which builds one.
package packagetest
