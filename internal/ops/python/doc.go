// Package python owns the operator that runs users' Python, in processes of their own interpreter.
//
// The folder bridge holds the Python side, which is embedded and sent to each process. It calls the function, checks
// the result, and reports each environment variable and module before the code uses it, so that the step's Recorder can
// record its state first. Files are observed by tracing system calls. Where that cannot be done, the bridge reports
// those that Python opens, and says when native code or another program may open more. The network is observed in
// both ways too, and the clock by the bridge alone. Planning never starts Python.
//
// An exception, a value of the wrong type or a process's death fails the run, unless a limit below has its rows by
// then. However a run ends, its processes end too. Only a spare outlives a run, and that has run none of the user's code.
package python
