package observe

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/reprise-flow/reprise/internal/files/source"
	"github.com/reprise-flow/reprise/internal/lazy"
)

// zone is a part of the file system. It tells the code's own inputs and outputs from the system's noise.
type zone uint8

const (
	// ordinary paths count in every way.
	ordinary zone = iota
	// system paths never count: the kernel's files, the network's settings, fonts, the standard library, bytecode and warehouses.
	system
	// installed files count by the version of their package.
	installed
	// Of a library folder, only files count that are there and are not shared libraries.
	library
	// Of a cache, only files count that are there, and only while they are. Nothing in it is restored.
	cache
	// settings are the hidden folders in a user's home. They count as inputs, but nothing in them is restored.
	settings
	// Of a temporary folder, files count and folders do not, since libraries leave empty ones and a restart clears them.
	temporary
)

var (
	systemPaths = strings.Fields(`/proc /sys /dev /run/systemd /run/nscd /var/run/nscd /var/cache/fontconfig
		/etc/ld.so.cache /etc/ld.so.preload /etc/nsswitch.conf /etc/resolv.conf /etc/hosts /etc/host.conf /etc/gai.conf
		/etc/services /etc/protocols /etc/passwd /etc/group /etc/machine-id /etc/hostname /etc/mtab /etc/selinux
		/etc/ssl /etc/pki /etc/ca-certificates /usr/lib/ssl /usr/share/ca-certificates
		/etc/fonts /usr/share/fontconfig /usr/share/fonts /usr/local/share/fonts
		/etc/locale.alias /usr/lib/locale /usr/share/locale /usr/share/locale-langpack /usr/share/terminfo`)
	systemLibraries = strings.Fields("/lib /lib64 /usr/lib /usr/lib64 /usr/local/lib /usr/local/lib64")

	sitePattern     = lazy.Regexp(`(^|/)(site|dist)-packages/`)
	standardPattern = lazy.Regexp(`(^|/)lib(64)?/python3(\.\d+t?(/|$)|\d+\.zip)`)
	sharedPattern   = lazy.Regexp(`\.so(\.\d[^/]*)?$|/gconv/|/ssl/`)
)

// zones tells the zone of a path.
type zones struct {
	// workflow is the workflow's folder, and home the user's, or "".
	workflow, home           string
	libraries, caches, temps []string
	// warehouses remembers, for folders below the workflow's, whether each is a warehouse.
	warehouses map[string]bool
}

func newZones(workflow string) *zones {
	z := &zones{workflow: workflow, libraries: slices.Clone(systemLibraries), warehouses: map[string]bool{}}
	z.home, _ = os.UserHomeDir()
	z.caches = []string{"/var/cache"}
	if folder, err := os.UserCacheDir(); err == nil {
		z.caches = append(z.caches, folder)
	}
	z.temps = []string{"/tmp", "/var/tmp", "/dev/shm", filepath.Clean(os.TempDir()), source.Resolve(os.TempDir())}
	return z
}

func inAny(path string, folders []string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool {
		_, ok := below(path, folder)
		return ok
	})
}

// of takes an absolute path. For one in the workflow's folder, it does not matter where that folder lies.
func (z *zones) of(path string) zone {
	rest, inside := below(path, z.workflow)
	if !inside {
		rest = path
	}
	rest = filepath.ToSlash(rest)
	switch {
	case strings.Contains(rest, "-packages/") && sitePattern().MatchString(rest):
		return installed
	case strings.Contains(rest, "/python3") && standardPattern().MatchString(rest), slices.ContainsFunc(strings.Split(rest, "/"), leftByRuns):
		return system
	case inside && z.inWarehouse(path), !inside && inAny(path, systemPaths) && !inAny(path, z.temps):
		return system
	case inAny(path, z.libraries) && (!inside || !inAny(z.workflow, z.libraries)):
		return library
	case strings.Contains("/"+rest+"/", "/.cache/"), !inside && inAny(path, z.caches):
		return cache
	case z.hiddenInHome(path) && (!inside || !z.hiddenInHome(z.workflow)):
		return settings
	case !inside && inAny(path, z.temps):
		return temporary
	}
	return ordinary
}

func (z *zones) hiddenInHome(path string) bool {
	rest, ok := below(path, z.home)
	return ok && z.home != "" && rest != "." && rest[0] == '.'
}

func (z *zones) inWarehouse(path string) bool {
	for ; len(path) > len(z.workflow); path = filepath.Dir(path) {
		is, known := z.warehouses[path]
		if !known {
			is = isWarehouse(path)
			z.warehouses[path] = is
		}
		if is {
			return true
		}
	}
	return false
}
