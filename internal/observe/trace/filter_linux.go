//go:build amd64 || arm64

package trace

import (
	"encoding/binary"
	"fmt"
	"maps"
	"slices"

	"golang.org/x/sys/unix"
)

// These are offsets in the kernel's struct seccomp_data, which a filter is given.
const (
	numberOffset       = 0
	architectureOffset = 4
	argumentsOffset    = 16
)

// NewFilter returns the filter, or nil if the kernel is too old to let a notified call go on and to tell when a filter
// has no more users.
func NewFilter() *Filter {
	var system unix.Utsname
	var major, minor int
	_ = unix.Uname(&system) // without a version it counts as too old
	_, _ = fmt.Sscanf(unix.ByteSliceToString(system.Release[:]), "%d.%d", &major, &minor)
	if major < 5 || major == 5 && minor < 8 {
		return nil
	}
	program, _ := binary.Append(nil, binary.NativeEndian, instructions()) // they have a fixed size
	// SPEC_ALLOW keeps older kernels from slowing a filtered process with mitigations that are meant for sandboxes.
	// WAIT_KILLABLE_RECV, from Linux 5.19, keeps a signal from interrupting a call that the tracer is looking at.
	const flags = unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW
	return &Filter{Seccomp: unix.SYS_SECCOMP, Program: program, Flags: []int{flags | unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV, flags}}
}

// instructions returns the filter as a classic BPF program.
func instructions() []unix.SockFilter {
	notify := give(unix.SECCOMP_RET_USER_NOTIF)
	allow := give(unix.SECCOMP_RET_ALLOW)
	program := slices.Concat(
		load(architectureOffset), when(unix.BPF_JEQ, architecture, nil, notify),
		load(numberOffset),
		// An io_uring opens files without system calls. Programs do without one, since containers forbid it too.
		when(unix.BPF_JEQ, unix.SYS_IO_URING_SETUP, give(unix.SECCOMP_RET_ERRNO|uint32(unix.ENOSYS)), nil),
	)
	all := signatures()
	for _, number := range slices.Sorted(maps.Keys(all)) {
		action := notify
		switch s := all[number]; {
		case s.op == Connect:
			// A socket that is connected sends with an address of no length.
			action = slices.Concat(load(argumentsOffset+8*uint32(s.address)), when(unix.BPF_JEQ, 0, allow, notify))
		case s.op == Stat && s.flags != 0:
			// With AT_EMPTY_PATH these are how the C library asks about a file that is already open.
			action = slices.Concat(load(argumentsOffset+8*uint32(s.flags-1)), when(unix.BPF_JSET, unix.AT_EMPTY_PATH, allow, notify))
		}
		program = append(program, when(unix.BPF_JEQ, uint32(number), action, nil)...)
	}
	return append(program, allow...)
}

func load(offset uint32) []unix.SockFilter {
	return []unix.SockFilter{{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}}
}

func give(action uint32) []unix.SockFilter {
	return []unix.SockFilter{{Code: unix.BPF_RET | unix.BPF_K, K: action}}
}

// when compares the loaded word with a value. Each branch must be empty, or end the program.
func when(test uint16, value uint32, then, otherwise []unix.SockFilter) []unix.SockFilter {
	jump := unix.SockFilter{Code: unix.BPF_JMP | test | unix.BPF_K, K: value, Jf: uint8(len(then))}
	if len(then) == 0 {
		jump.Jt = uint8(len(otherwise))
	}
	return slices.Concat([]unix.SockFilter{jump}, then, otherwise)
}
