package source

import "golang.org/x/sys/unix"

// zfsMagic is the type of a ZFS file system.
const zfsMagic = 0x2fc12fc1

// isLocal reports whether a path is on a file system that no other machine can change, so that stat is never out of date.
func isLocal(path string) bool {
	var system unix.Statfs_t
	if err := unix.Statfs(path, &system); err != nil {
		return false
	}
	switch uint32(system.Type) {
	case unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.F2FS_SUPER_MAGIC, zfsMagic,
		unix.TMPFS_MAGIC, unix.OVERLAYFS_SUPER_MAGIC:
		return true
	}
	return false
}
