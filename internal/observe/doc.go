// Package observe owns what users' own code is seen to depend on while it runs: files, folders, environment variables,
// modules and the interpreter. A Recorder notes each subject with its value at the time. A saved result carries those observations, and
// a View tells whether they still hold, without running the code.
//
// Nothing here fails. A subject that cannot be looked at has a value that says so, and one that changes while the code
// runs is unsettled, and never holds.
package observe
