// Package ops is the contract between operators and the runtime, and the registry of operator types. The built-in
// operators are in its subfolders. Programs outside this module use the small part of it that package operator offers.
//
// An operator type is a Definition and a struct of Settings. Compiling a workflow decodes the settings and calls Bind,
// which checks them against the inputs and returns the operator's steps. To run a step, each worker drives a Processor.
//
// Bind reports problems through its Binder, so that all of a workflow's are found at once. A Processor returns errors;
// they, and panics, fail the run. A step that a limit may stop early emits a vec.Fault for a row that it cannot compute,
// and leaves it to its worker to fail the run or not.
package ops
