// Package observe owns what users' own code is seen to depend on while it runs, and the files that it leaves behind.
//
// A Recorder notes each subject (a file, a folder, an environment variable, a module, the interpreter) with its value at
// the time, and each path that the code writes. A saved result carries both. Without running the code, a View tells
// whether the observations still hold and which of the written files must be restored. What the network and the clock
// answered cannot be checked so. The Recorder notes that they were asked, and a Refresh tells how long their answers hold.
// A View translates the paths of one Python environment to those of another, and conceals the variables that are secrets.
//
// Observing never fails. A subject that cannot be looked at has a value that says so, and one that changes while the
// code runs is unsettled, and never holds.
package observe
