package source

import (
	"fmt"
	"os"
	"sync"

	"golang.org/x/sys/unix"
)

// lustreMagic is the type of a Lustre file system.
const lustreMagic = 0x0bd00bd0

// bootID is the same for all processes and containers under one running kernel, or "".
var bootID = sync.OnceValue(func() string {
	id, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	return string(id)
})

// volumeOf names the file system that holds a path, so that two processes which find the same name and the same stamp see one
// file. It is "" where that cannot be told. A local one is known by its kernel and device, since machines made from one image
// have equal inode numbers. On the network file systems below, the server gives inode numbers and change times.
func volumeOf(path string, device uint64) string {
	if isLocal(path) && bootID() != "" {
		return fmt.Sprint(bootID(), device)
	}
	var system unix.Statfs_t
	if unix.Statfs(path, &system) != nil {
		return ""
	}
	switch kind := uint32(system.Type); kind {
	case unix.NFS_SUPER_MAGIC, unix.CEPH_SUPER_MAGIC, lustreMagic:
		return fmt.Sprint("network ", kind)
	}
	return ""
}
