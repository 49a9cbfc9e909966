//go:build amd64 || arm64

package trace

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/reprise-flow/reprise/internal/files/source"
)

// notification is the kernel's struct seccomp_notif.
type notification struct {
	id           uint64
	thread       uint32
	_            uint32
	number       int32
	architecture uint32
	_            uint64
	arguments    [6]uint64
}

func (n *notification) argument(place argument) uint64 {
	if place == 0 {
		return 0
	}
	return n.arguments[place-1]
}

// errNoPath says that a call names no file: it is about to fail, or it is about a descriptor such as a pipe's.
var errNoPath = errors.New("the call names no path")

// decoder reads calls out of the memory of the threads that wait in them.
type decoder struct {
	signatures map[int32]signature
	buffer     [unix.PathMax]byte
}

// decode returns the call that a notification stands for. It is not ok if that concerns no file and no peer.
func (d *decoder) decode(n *notification) (_ Call, ok bool) {
	s := d.signatures[n.number]
	call := Call{Op: s.op, Thread: int(n.thread), Flags: s.always}
	if n.architecture != architecture {
		return Call{Op: Unseen, Thread: call.Thread}, true
	}
	if s.op == Connect {
		call.Address = d.address(call.Thread, n.argument(s.address), n.argument(s.address+1))
		return call, call.Address != ""
	}
	var err error
	if s.path != (pathArguments{}) {
		call.Path, err = d.path(n, s.path)
	}
	if s.to != (pathArguments{}) && (err == nil || errors.Is(err, errNoPath)) { // linkat can name a file that has no name yet
		call.To, err = d.path(n, s.to)
	}
	if err == nil {
		err = d.refine(&call, n, n.argument(s.flags))
	}
	switch {
	case err == nil:
		return call, true
	case errors.Is(err, errNoPath), errors.Is(err, unix.ESRCH), errors.Is(err, unix.EFAULT):
		return Call{}, false
	}
	return Call{Op: Unseen, Thread: call.Thread}, true
}

// refine applies a call's flags, which can make another operation of it.
func (d *decoder) refine(call *Call, n *notification, flags uint64) error {
	if n.number == unix.SYS_OPENAT2 { // its flags are the first field of a struct
		if _, err := read(call.Thread, flags, d.buffer[:8]); err != nil {
			return err
		}
		flags = binary.NativeEndian.Uint64(d.buffer[:])
	}
	word, isSignal := strings.CutPrefix(call.Path.Name, SignalPrefix)
	switch {
	case call.Op == Stat && isSignal:
		call.Op = Signal
		call.Path.Name = word
	case call.Op == Rename && flags&unix.RENAME_EXCHANGE != 0:
		call.Op = Unseen
	case call.Op == Rename && flags&unix.RENAME_NOREPLACE != 0:
		call.Flags = os.O_EXCL
	case call.Op == Open && flags&(unix.O_DIRECTORY|unix.O_PATH) != 0:
		call.Op = Enter
	case call.Op == Open:
		call.Flags |= int(flags)
	}
	return nil
}

func (d *decoder) path(n *notification, at pathArguments) (Path, error) {
	thread, name := int(n.thread), "."
	if at.name != 0 {
		var err error
		if name, err = d.text(thread, n.argument(at.name)); err != nil {
			return Path{}, err
		}
	}
	if name == "" {
		return Path{}, errNoPath
	}
	if filepath.IsAbs(name) {
		return Path{Name: clean(name)}, nil
	}
	link := "/cwd"
	if folder := int32(n.argument(at.folder)); at.folder != 0 && folder != unix.AT_FDCWD {
		link = "/fd/" + strconv.Itoa(int(folder))
	}
	start, err := os.Readlink(procPath(thread) + link)
	if errors.Is(err, fs.ErrNotExist) || err == nil && !filepath.IsAbs(start) {
		err = errNoPath
	}
	return Path{Name: clean(start + "/" + name), Relative: true, Climbs: strings.HasPrefix(filepath.Clean(name)+"/", "../")}, err
}

// clean is filepath.Clean, except that ".." after a symbolic link leads to the parent of the link's target.
func clean(path string) string {
	if last := strings.LastIndex(path+"/", "/../"); last >= 0 {
		end := last + len("/..")
		return filepath.Join(source.Resolve(path[:end]), path[end:])
	}
	return filepath.Clean(path)
}

// text reads a string that ends in a zero byte. It goes page by page, since the page after its end need not exist.
func (d *decoder) text(thread int, address uint64) (string, error) {
	const smallestPage = 4096
	for filled := 0; filled < len(d.buffer); {
		next := address + uint64(filled)
		n, err := read(thread, next, d.buffer[filled:min(filled+int(smallestPage-next%smallestPage), len(d.buffer))])
		if err != nil {
			return "", err
		}
		if end := bytes.IndexByte(d.buffer[filled:filled+n], 0); end >= 0 {
			return string(d.buffer[:filled+end]), nil
		}
		filled += n
	}
	return "", errNoPath
}

func read(thread int, address uint64, into []byte) (int, error) {
	local := []unix.Iovec{{Base: &into[0], Len: uint64(len(into))}}
	return unix.ProcessVMReadv(thread, local, []unix.RemoteIovec{{Base: uintptr(address), Len: len(into)}}, 0)
}

func procPath(thread int) string { return "/proc/" + strconv.Itoa(thread) }

// Process returns the id of a waiting thread's process, and its command line with spaces between the arguments.
func Process(thread int) (id int, command string) {
	status, _ := os.ReadFile(procPath(thread) + "/status") // a thread that has been killed has neither
	arguments, _ := os.ReadFile(procPath(thread) + "/cmdline")
	_, rest, _ := strings.Cut(string(status), "\nTgid:\t")
	number, _, _ := strings.Cut(rest, "\n")
	id, _ = strconv.Atoi(number)
	return id, strings.ReplaceAll(string(arguments), "\x00", " ")
}
