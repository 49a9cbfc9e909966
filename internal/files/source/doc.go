// Package source finds the files, S3 objects and URLs that a reader names, fingerprints them and opens them, so that a key
// stands for their content and a change during a run is noticed. A Study remembers what readers learn of each content.
//
// Errors name the file, except those of a Handle.
package source
