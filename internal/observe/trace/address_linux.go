//go:build amd64 || arm64

package trace

import (
	"bytes"
	"encoding/binary"
	"net/netip"

	"golang.org/x/sys/unix"
)

// address reads a struct sockaddr out of a thread's memory. It returns "" for a family that leads to no other program,
// such as the kernel's netlink.
func (d *decoder) address(thread int, pointer, length uint64) string {
	const familyBytes = 2
	raw := d.buffer[:min(uint32(length), unix.SizeofSockaddrAny)]
	if len(raw) <= familyBytes {
		return ""
	}
	if _, err := read(thread, pointer, raw); err != nil {
		return "an address that could not be read"
	}
	withPort := func(host []byte) string {
		parsed, _ := netip.AddrFromSlice(host) // it has one of the two lengths
		return netip.AddrPortFrom(parsed, binary.BigEndian.Uint16(raw[familyBytes:])).String()
	}
	switch family := binary.NativeEndian.Uint16(raw); {
	case family == unix.AF_INET && len(raw) >= 8:
		return withPort(raw[4:8])
	case family == unix.AF_INET6 && len(raw) >= 24:
		return withPort(raw[8:24])
	case family == unix.AF_UNIX && raw[familyBytes] == 0:
		return string(bytes.ReplaceAll(raw[familyBytes:], []byte{0}, []byte("@")))
	case family == unix.AF_UNIX:
		return unix.ByteSliceToString(raw[familyBytes:])
	}
	return ""
}
