// Package spill owns the memory budget, and the temporary files that rows go to when it is used up.
//
// A step that holds rows keeps a Claim as large as they are, and moves them to a File when the claim no longer fits.
// A Stash holds what is only worth keeping while there is room.
// Files have no name on disk, so not even a crash leaves one behind. Nothing here fails unless a file does.
package spill
