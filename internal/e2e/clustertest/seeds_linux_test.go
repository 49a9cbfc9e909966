package clustertest

import (
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	reprise "github.com/reprise-flow/reprise/node"
)

// namesVariable names a file of IP addresses. With it, the test binary is a node to which every name has just those. Its
// arguments are then its name, address, warehouse and catalog.
const namesVariable = "CLUSTERTEST_NAMES"

func init() {
	if os.Getenv(namesVariable) != "" {
		program = serveBehindAName
	}
}

func serveBehindAName() int {
	_, port, _ := net.SplitHostPort(os.Args[2])
	_, err := reprise.Start(context.Background(), reprise.Config{
		Name: os.Args[1], Listen: os.Args[2], Warehouse: os.Args[3], Catalog: os.Args[4], Join: "nodes.test:" + port, JoinWait: patience,
		LookupHost: func(context.Context, string) ([]string, error) {
			text, err := os.ReadFile(os.Getenv(namesVariable))
			return strings.Fields(string(text)), err
		},
	})
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	select {}
}

// freeAddresses returns addresses with one port, on three loopback hosts that no other test binds.
func freeAddresses(t *testing.T) (addresses []string) {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.7.1:0")
	must(t, err)
	defer listener.Close()
	for host := range 3 {
		addresses = append(addresses, fmt.Sprintf("127.0.7.%d:%d", host+1, listener.Addr().(*net.TCPAddr).Port))
	}
	return addresses
}

// awaitReady waits until `reprise ready` succeeds.
func (n *node) awaitReady() {
	n.t.Helper()
	eventually(n.t, func() error {
		if n.hasEnded() {
			n.t.Fatalf("node %s exited with %d", n.name, n.exit())
		}
		if check := n.command("ready"); check.exit() != 0 {
			return fmt.Errorf("node %s is not ready: %s", n.name, &check.stderr)
		}
		return nil
	})
}

// At first the name gives each node only its own address, as may happen behind a headless service, so each begins a cluster.
func TestNodesThatBeginApartOnPostgresMerge(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	c.usePostgres()
	var nodes []*node
	for i, address := range freeAddresses(t) {
		name := string(rune('a' + i))
		host, _, _ := net.SplitHostPort(address)
		p := c.with(namesVariable+"="+c.file(name, host)).spawn(name, address, c.warehouse, c.catalog)
		nodes = append(nodes, &node{process: p, user: c.user, name: name, address: address})
	}
	for _, n := range nodes {
		n.awaitReady()
		n.awaitMembers(n.name)
	}
	for _, n := range nodes {
		c.file(n.name, "127.0.7.1 127.0.7.2 127.0.7.3")
	}
	for _, n := range nodes {
		n.awaitMembers("a", "b", "c")
	}
	wantSums(nodes[2], "a", "b", "c")
}

// Each node has a catalog of its own, as on separate machines. Two that began a cluster could never merge.
func TestOnlyOneSQLiteCatalogBeginsTheCluster(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	addresses := freeAddresses(t)
	launch := func(i int) *node {
		name := string(rune('a' + i))
		p := c.launch(name, "--listen", addresses[i], "--join", strings.Join(addresses, ","), "--catalog", filepath.Join(c.dir, name+".db"))
		return &node{process: p, user: c.user, name: name, address: addresses[i]}
	}
	nodes := []*node{launch(0), launch(1), launch(2)}
	founder := -1
	for i, n := range nodes {
		n.awaitMembers("a", "b", "c")
		if _, err := os.Stat(filepath.Join(c.dir, n.name+".db")); err == nil && founder >= 0 {
			t.Fatalf("nodes %s and %s have both opened a catalog", nodes[founder].name, n.name)
		} else if err == nil {
			founder = i
		}
	}

	// After a stop of all, another node waits for that one, and is not ready meanwhile.
	for _, n := range nodes {
		n.kill()
	}
	nodes[0].command("ready").wantComplaint("cannot reach")
	early := launch((founder + 1) % len(nodes))
	eventually(t, func() error {
		if len(early.events("waiting for the node with the catalog")) == 0 {
			return fmt.Errorf("node %s does not wait", early.name)
		}
		return nil
	})
	early.command("ready", "--timeout", "200ms").wantComplaint("has not answered")
	launch(founder)
	early.awaitReady()
	early.run(c.file("sums.yaml", sumsWorkflow))
}

func TestSeedWithAnotherSecretBeginsNoCluster(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	a := c.start("a")
	own := freeAddresses(t)[0]
	c.user = c.with("REPRISE_SECRET=another secret, and long enough")
	c.launch("b", "--listen", own, "--join", own, "--join", a.address).wantComplaint("secret")
}
