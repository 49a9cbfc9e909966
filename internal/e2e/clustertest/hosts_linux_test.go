package clustertest

import (
	"crypto/rand"
	"fmt"
	"net/netip"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/reprise-flow/reprise/internal/testkit"
)

// hosts are network namespaces, each with one TUN device. The test is the wire between them: it passes on their IP packets
// after a delay, which needs no netem in the kernel. Nothing is added to the machine's own network, and no packet reaches it.
type hosts struct {
	delay time.Duration
	all   []*host
}

type host struct {
	namespace string
	ip        netip.Addr
	device    *os.File
	inbound   chan delayedPacket
	// cutOff has all packets from and to the host dropped.
	cutOff atomic.Bool
	// received counts the bytes that have been passed to it.
	received atomic.Int64
}

type delayedPacket struct {
	due     time.Time
	content []byte
}

const (
	deviceName = "wire"
	// packetBytes is that of jumbo frames.
	packetBytes = 9000
)

// newHosts makes some hosts, which are removed when the test ends.
func newHosts(t *testing.T, count int, delay time.Duration) []*host {
	t.Helper()
	network := &hosts{delay: delay}
	for i := range count {
		network.all = append(network.all, newHost(t, netip.AddrFrom4([4]byte{192, 0, 2, byte(i + 1)})))
	}
	var senders, receivers sync.WaitGroup
	for _, h := range network.all {
		senders.Go(func() { network.carryFrom(h) })
		receivers.Go(h.deliver)
	}
	t.Cleanup(func() {
		for _, h := range network.all {
			_ = h.device.Close()
		}
		senders.Wait()
		for _, h := range network.all {
			close(h.inbound)
		}
		receivers.Wait()
	})
	return network.all
}

func newHost(t *testing.T, ip netip.Addr) *host {
	t.Helper()
	h := &host{namespace: "reprise-test-" + rand.Text()[:8], ip: ip, inbound: make(chan delayedPacket, 4096)}
	if out, err := exec.Command("ip", "netns", "add", h.namespace).CombinedOutput(); err != nil {
		testkit.Lacks(t, fmt.Sprintf("iproute2, and the right to make network namespaces (%v: %s)", err, out))
	}
	t.Cleanup(func() { runIP(t, "netns", "delete", h.namespace) })
	opened := make(chan error)
	go func() { opened <- h.openDevice() }()
	if err := <-opened; err != nil {
		testkit.Lacks(t, fmt.Sprintf("TUN devices (%v)", err))
	}
	runIP(t, "-n", h.namespace, "address", "add", ip.String()+"/24", "dev", deviceName)
	runIP(t, "-n", h.namespace, "link", "set", deviceName, "mtu", fmt.Sprint(packetBytes), "up")
	runIP(t, "-n", h.namespace, "link", "set", "lo", "up")
	return h
}

func runIP(t *testing.T, args ...string) {
	t.Helper()
	if out, err := exec.Command("ip", args...).CombinedOutput(); err != nil {
		t.Fatalf("ip %v: %v\n%s", args, err, out)
	}
}

// openDevice makes the host's device. It must have a goroutine to itself, whose thread it moves into the namespace. The
// thread stays locked, so Go ends it with the goroutine.
func (h *host) openDevice() error {
	runtime.LockOSThread()
	namespace, err := os.Open("/var/run/netns/" + h.namespace)
	if err != nil {
		return err
	}
	defer namespace.Close()
	if err := unix.Setns(int(namespace.Fd()), unix.CLONE_NEWNET); err != nil {
		return err
	}
	request, err := unix.NewIfreq(deviceName)
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_TUN | unix.IFF_NO_PI)
	device, err := unix.Open("/dev/net/tun", unix.O_RDWR|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	if err := unix.IoctlIfreq(device, unix.TUNSETIFF, request); err != nil {
		_ = unix.Close(device)
		return err
	}
	h.device = os.NewFile(uintptr(device), deviceName)
	return nil
}

// carryFrom queues a host's IPv4 packets at the hosts that they are for, until its device is closed.
func (n *hosts) carryFrom(from *host) {
	const headerBytes, destinationAt = 20, 16
	buffer := make([]byte, packetBytes)
	for {
		length, err := from.device.Read(buffer)
		if err != nil {
			return
		}
		if length < headerBytes || buffer[0]>>4 != 4 {
			continue
		}
		for _, to := range n.all {
			if to.ip == netip.AddrFrom4([4]byte(buffer[destinationAt:])) && !from.cutOff.Load() && !to.cutOff.Load() {
				to.inbound <- delayedPacket{time.Now().Add(n.delay), slices.Clone(buffer[:length])}
			}
		}
	}
}

// deliver passes each queued packet to the host once it is due.
func (h *host) deliver() {
	for p := range h.inbound {
		time.Sleep(time.Until(p.due))
		length, _ := h.device.Write(p.content) // a packet may be lost
		h.received.Add(int64(length))
	}
}

// on returns the user as one whose programs run on a host.
func (u user) on(h *host) user {
	u.wrapper = []string{"ip", "netns", "exec", h.namespace}
	return u
}
