// Package reconfig is reserved for working out the scope of a change to a running workflow. A run cannot be changed
// once it has started, so the package holds no code.
package reconfig
