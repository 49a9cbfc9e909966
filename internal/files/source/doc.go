// Package source finds the files, S3 objects and URLs that a reader names, fingerprints them and opens them, so that a key
// stands for their content and a change during a run is noticed. A Study remembers what readers learn of each content.
// In a cluster, the nodes that see the very same files share the hashing, and answer an Inspector's questions.
//
// Errors name the file, except those of a Handle.
package source
