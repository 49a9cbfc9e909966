package node

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/netip"
	"slices"
	"strings"

	pb "github.com/reprise-flow/reprise/proto"
)

// seeds are the addresses in Config.Join. Names among them are resolved anew at each use, since nodes come and go.
type seeds struct {
	addresses []string
	// own holds the addresses that this node is bound to and advertises.
	own    []string
	lookUp func(ctx context.Context, host string) ([]string, error)
}

func newSeeds(c Config, own ...string) (seeds, error) {
	s := seeds{own: own, lookUp: c.LookupHost}
	if s.lookUp == nil {
		s.lookUp = net.DefaultResolver.LookupHost
	}
	for address := range strings.SplitSeq(c.Join, ",") {
		address = strings.TrimSpace(address)
		if host, port, err := net.SplitHostPort(address); err != nil || host == "" || port == "" {
			return s, pb.Invalidf("%q is not a node's address, which is HOST:PORT", address)
		}
		s.addresses = append(s.addresses, address)
	}
	return s, nil
}

// resolve returns the IP addresses and ports of the other seeds, and whether this node is a seed. The error tells of names that
// did not resolve, and the rest holds all the same.
func (s seeds) resolve(ctx context.Context) (others []string, isSeed bool, err error) {
	own, _ := s.expand(ctx, s.own) // the bound address is no name, and so is always among them
	all, err := s.expand(ctx, s.addresses)
	count := len(all)
	others = slices.DeleteFunc(all, func(address string) bool { return slices.Contains(own, address) })
	return others, len(others) < count, err
}

// others is resolve for a node that has joined, and only looks out for more members.
func (s seeds) others() []string {
	ctx, cancel := context.WithTimeout(context.Background(), probeWait)
	defer cancel()
	others, _, _ := s.resolve(ctx)
	return others
}

// expand replaces each name by its IP addresses, and drops repeats.
func (s seeds) expand(ctx context.Context, addresses []string) (expanded []string, failures error) {
	for _, address := range addresses {
		host, port, _ := net.SplitHostPort(address)
		ips := []string{host}
		if _, err := netip.ParseAddr(host); err != nil {
			if ips, err = s.lookUp(ctx, host); len(ips) == 0 {
				failures = errors.Join(failures, pb.Unavailablef("cannot find %s: %v", host, cmp.Or(err, errors.New("it has no address"))))
			}
		}
		for _, text := range ips {
			if ip, err := netip.ParseAddr(text); err == nil {
				expanded = append(expanded, net.JoinHostPort(ip.Unmap().String(), port))
			}
		}
	}
	slices.Sort(expanded)
	return slices.Compact(expanded), failures
}
