// Package warehouse owns the files of saved results, in a local folder or under an S3 prefix. A result lies at a
// location, WORKFLOW/KEY/RUN, and consists of an Arrow IPC file from each worker (a part), any files that users' code
// wrote (in packs), and a manifest. The manifest is written last, so a result without one counts as absent.
//
// Every byte read is checked against a checksum before it is parsed. A result that is missing or fails a check gives an
// error that wraps ErrDamaged; any other error may pass, and is no reason to drop the result. A warehouse or result of
// a newer format gives an error that wraps storage.ErrNewer, and is left untouched.
//
// On S3, batches are read ahead of their readers (read_ahead.go), and a node keeps a local copy of those that its runs read
// and write (local_copy.go).
package warehouse
