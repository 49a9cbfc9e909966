// Package trace owns watching a process, with all of its threads and children, at the level of system calls.
//
// It uses seccomp's user notification, and so needs Linux 5.8 or later on amd64 or arm64. The process installs a Filter
// on itself and sends back the descriptor that this gives it. From then on each of its calls that names a path or
// a peer's address waits until a Tracer has passed it to a handler, and then goes on unchanged. So the handler sees each
// file as it was before the call, but never the call's outcome.
//
// This is no sandbox: a process that wants to hide what it opens can. One that merely cannot be followed is reported as Unseen.
package trace
