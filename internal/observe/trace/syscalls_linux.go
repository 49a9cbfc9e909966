//go:build amd64 || arm64

package trace

import (
	"maps"
	"os"

	"golang.org/x/sys/unix"
)

// argument is the place of one of a call's arguments, counted from 1. Zero stands for none.
type argument uint8

// pathArguments says where a call has a path, and the descriptor of the folder that a relative one starts from.
type pathArguments struct{ folder, name argument }

// signature tells how to read a system call.
type signature struct {
	op       Op
	path, to pathArguments
	flags    argument
	// address is that of a socket's peer. The next argument is its length.
	address argument
	// always holds the flags that the call implies.
	always int
}

// detach is the operation of a call by which a process leaves its group. It reaches no handler.
const detach = Unseen + 1

var (
	first = pathArguments{name: 1}
	// firstAt and secondAt are those of the calls whose names end in "at".
	firstAt  = pathArguments{folder: 1, name: 2}
	secondAt = pathArguments{folder: 3, name: 4}
)

// signatures returns the calls that are traced, by their numbers.
func signatures() map[int32]signature {
	all := map[int32]signature{
		unix.SYS_OPENAT:     {op: Open, path: firstAt, flags: 3},
		unix.SYS_OPENAT2:    {op: Open, path: firstAt, flags: 3},
		unix.SYS_TRUNCATE:   {op: Open, path: first, always: os.O_WRONLY},
		unix.SYS_EXECVE:     {op: Open, path: first},
		unix.SYS_EXECVEAT:   {op: Open, path: firstAt},
		unix.SYS_NEWFSTATAT: {op: Stat, path: firstAt, flags: 4},
		unix.SYS_STATX:      {op: Stat, path: firstAt, flags: 3},
		unix.SYS_FACCESSAT:  {op: Stat, path: firstAt},
		unix.SYS_FACCESSAT2: {op: Stat, path: firstAt},
		unix.SYS_CHDIR:      {op: Enter, path: first},
		unix.SYS_GETDENTS64: {op: List, path: pathArguments{folder: 1}},
		unix.SYS_READLINKAT: {op: ReadLink, path: firstAt},
		unix.SYS_MKDIRAT:    {op: MakeFolder, path: firstAt},
		unix.SYS_SYMLINKAT:  {op: MakeSymlink, path: pathArguments{folder: 2, name: 3}, always: os.O_EXCL},
		unix.SYS_UNLINKAT:   {op: Remove, path: firstAt},
		unix.SYS_RENAMEAT:   {op: Rename, path: firstAt, to: secondAt},
		unix.SYS_RENAMEAT2:  {op: Rename, path: firstAt, to: secondAt, flags: 5},
		unix.SYS_LINKAT:     {op: HardLink, path: firstAt, to: secondAt, always: os.O_EXCL},
		// sendmsg cannot be among these, since the process hands over the filter's listener with it.
		unix.SYS_CONNECT: {op: Connect, address: 2},
		unix.SYS_SENDTO:  {op: Connect, address: 5},
		unix.SYS_SETSID:  {op: detach},
		unix.SYS_SETPGID: {op: detach},
		// After these, a path may mean another file to the process than to the tracer.
		unix.SYS_CHROOT:            {op: Unseen},
		unix.SYS_PIVOT_ROOT:        {op: Unseen},
		unix.SYS_MOUNT:             {op: Unseen},
		unix.SYS_SETNS:             {op: Unseen},
		unix.SYS_OPEN_BY_HANDLE_AT: {op: Unseen},
	}
	maps.Copy(all, olderSignatures())
	return all
}
