package observe

import (
	"maps"
	"net/netip"
	"slices"
	"strings"
	"time"

	pb "github.com/reprise-flow/reprise/proto"
)

// This file holds how a recorder takes the code's use of the network and the clock. Those cannot be looked at again as
// a file can, so a Refresh says how long their answers hold.

const dnsPort = ":53"

// systemSockets are parts of the paths of the system's own services: users and groups, logs, the desktop and graphics
// drivers. The C library and others call on them unasked.
var systemSockets = strings.Fields(`/run/nscd/ /run/systemd/ /var/lib/sss/ /run/samba/winbindd/ /run/nslcd/ /dev/log /run/syslog
	/run/dbus/ /tmp/dbus- /run/user/*/bus /run/user/*/wayland- /run/user/*/pulse/ /tmp/.X11-unix/ /tmp/.ICE-unix/
	/run/nvidia- /tmp/nvidia-mps/`)

// live is what a recorder keeps of the network and the clock.
type live struct {
	// values holds the value of each live kind that has been noted.
	values map[Kind]string
	// served holds the addresses at which the code itself listens, and called those of them to which it has connected.
	served, called map[string]bool
	// url is one that the code spells out. It counts as used if the code cannot be watched.
	url string
}

// isLive reports whether a kind is one that a Refresh judges, and a View does not.
func (k Kind) isLive() bool {
	return k == Start || k == Network || k == Database || k == Clock || k == Date
}

// spellInstant returns a text that sorts as the instants do.
func spellInstant(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05.000Z") }

// noteEarliest keeps the earliest of a kind's instants.
func (r *Recorder) noteEarliest(kind Kind, t time.Time) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if before, noted := r.live.values[kind]; !noted || spellInstant(t) < before {
		r.live.values[kind] = spellInstant(t)
	}
}

// NoteStart records that the code is about to start, and that its use of the network and the clock is watched.
func (r *Recorder) NoteStart() { r.noteEarliest(Start, time.Now()) }

// NoteDatabase records that the step is about to read a database.
func (r *Recorder) NoteDatabase() {
	r.NoteStart()
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.live.values[Database] = ""
}

// NoteClock records that the code asked for the time.
func (r *Recorder) NoteClock() { r.noteEarliest(Clock, time.Now()) }

// NoteDate records that the code asked for the date, and when that date ends in the zone that it asked about.
func (r *Recorder) NoteDate(ends time.Time) { r.noteEarliest(Date, ends) }

// NoteNetwork records that the code uses the network. The peer is for the user to read: an address, or a client's name.
func (r *Recorder) NoteNetwork(peer string) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	// A name server tells less than the address that it gives.
	if before, noted := r.live.values[Network]; !noted || strings.HasSuffix(before, dnsPort) {
		r.live.values[Network] = pb.Clean(peer)
	}
}

// Listen records that the code itself serves an address: HOST:PORT, or a Unix socket's path. All that such a server
// reads is observed, so to call on it is no use of the network.
func (r *Recorder) Listen(address string) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.live.served[onThisMachine(address)] = true
}

// Connect records that the code is about to connect or send to an address, as Listen takes them.
func (r *Recorder) Connect(address string) {
	r.mutex.Lock()
	own := r.live.served[onThisMachine(address)]
	if own {
		r.live.called[onThisMachine(address)] = true
	}
	r.mutex.Unlock()
	// The C library connects to port 0, which sends nothing, to rank a name's addresses.
	if !own && !isSystemSocket(address) && !strings.HasSuffix(address, ":0") {
		r.NoteNetwork(address)
	}
}

// Accept records that the code has accepted a connection at an address. Unless it called there itself, that came from outside.
func (r *Recorder) Accept(address string) {
	r.mutex.Lock()
	own := r.live.called[onThisMachine(address)]
	r.mutex.Unlock()
	if !own {
		r.NoteNetwork(address)
	}
}

// MentionURL records the start of a URL that the code spells out, such as "https://".
func (r *Recorder) MentionURL(url string) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.live.url = url
}

// onThisMachine gives one spelling to all addresses that mean a port of this machine.
func onThisMachine(address string) string {
	parsed, err := netip.ParseAddrPort(strings.Replace(address, "localhost:", "127.0.0.1:", 1))
	if host := parsed.Addr().Unmap(); err == nil && (host.IsLoopback() || host.IsUnspecified()) {
		return netip.AddrPortFrom(netip.IPv6Loopback(), parsed.Port()).String()
	}
	return address
}

func isSystemSocket(path string) bool {
	if rest, ok := strings.CutPrefix(path, "/run/user/"); ok {
		_, name, _ := strings.Cut(rest, "/")
		path = "/run/user/*/" + name
	}
	return slices.ContainsFunc(systemSockets, func(part string) bool { return strings.Contains(path, part) })
}

func (c *conclusion) concludeLive() {
	values := c.live.values
	if _, noted := values[Network]; !noted && c.live.url != "" && c.unseen.surveyed != nil {
		values[Network] = pb.Clean(c.live.url)
	}
	for _, kind := range slices.Sorted(maps.Keys(values)) {
		c.add(Subject{Kind: kind}, values[kind])
	}
}
