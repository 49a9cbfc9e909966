// Package reconfig works out which steps of a running region must take an update together. It follows Fries (Wang et
// al., PVLDB 16(2)): everything made from one input row of the region sees all of the old settings or all of the new,
// and no step waits for more rows than that needs. It is pure, and cannot fail.
package reconfig
