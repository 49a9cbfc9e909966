//go:build !linux && !windows

package spill

// namelessFlag is 0 where there is no O_TMPFILE. Opening the folder for writing then fails, and CreateNameless falls
// back to removing a named file.
const namelessFlag = 0
