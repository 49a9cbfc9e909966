// Package python owns the operator that runs users' Python, in processes of their own interpreter.
//
// The folder bridge holds the Python side, which is embedded and sent to each process. It calls the function, checks
// what that gives, and reports each file, variable and module before the code uses it, so that the step's Recorder can
// look first. Planning never starts Python.
//
// An exception, a value of the wrong type or a process's death fails the run. However a run ends, its processes end too.
package python
