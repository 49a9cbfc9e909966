// Package errand shares out the reading that planning needs, such as hashing and surveying files, among a cluster's nodes.
//
// An errand has no effects, so it may be run twice. What another node fails at or is slow with is done on the asking node.
// So every error that is returned arose there.
package errand
