package storage

import (
	"errors"
	"os"
	"sync"
	"syscall"
)

// processSpace names the set of processes among which this one's id has its meaning. It is "" where the system does
// not tell, which is everywhere but on Linux.
var processSpace = sync.OnceValue(func() string {
	host, unnamed := os.Hostname()
	boot, unread := os.ReadFile("/proc/sys/kernel/random/boot_id")
	namespace, unlinked := os.Readlink("/proc/self/ns/pid")
	if errors.Join(unnamed, unread, unlinked) != nil {
		return ""
	}
	return host + " " + namespace + " " + string(boot)
})

// processIsGone reports whether a process has surely ended.
func processIsGone(space string, id int) bool {
	if space == "" || space != processSpace() || id == os.Getpid() {
		return false
	}
	process, err := os.FindProcess(id)
	if err != nil {
		return false
	}
	defer process.Release() //nolint:errcheck // it only closes a descriptor
	return errors.Is(process.Signal(syscall.Signal(0)), os.ErrProcessDone)
}
