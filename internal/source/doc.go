// Package source finds the files that a reader names and fingerprints them, so that a key stands for their content
// and a change during a run is noticed. Every error names the file.
package source
