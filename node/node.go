package node

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/reprise-flow/reprise/actor"
	"github.com/reprise-flow/reprise/client"
	"github.com/reprise-flow/reprise/controller"
	control "github.com/reprise-flow/reprise/controller/service"
	"github.com/reprise-flow/reprise/internal/exec/spill"
	"github.com/reprise-flow/reprise/internal/files/disk"
	"github.com/reprise-flow/reprise/internal/files/errand"
	"github.com/reprise-flow/reprise/internal/files/source"
	"github.com/reprise-flow/reprise/operator"
	"github.com/reprise-flow/reprise/plan"
	"github.com/reprise-flow/reprise/plan/rewrite"
	pb "github.com/reprise-flow/reprise/proto"
	"github.com/reprise-flow/reprise/storage"
	"github.com/reprise-flow/reprise/storage/catalog"
	"github.com/reprise-flow/reprise/storage/warehouse"
	"github.com/reprise-flow/reprise/worker"
)

const (
	// DefaultWarehouse is the warehouse's folder when none is named.
	DefaultWarehouse = ".reprise"
	// DefaultLocalCopy is the default of Config.LocalCopy.
	DefaultLocalCopy = 2_000_000_000
	hostName         = "host"
)

// Config describes a node. The zero value is an embedded one that keeps results in DefaultWarehouse.
type Config struct {
	// Dir is the folder that holds DefaultWarehouse. The default is the current one.
	Dir string
	// Warehouse is a folder, which is made if it does not exist, or an s3:// prefix.
	Warehouse string
	// Catalog is a SQLite file or a postgres:// URL. The default is a file in the warehouse or, if that is on S3, in
	// DefaultWarehouse.
	Catalog string
	// Operators are types to offer beside the built-in ones. All nodes of a cluster need the same.
	Operators []operator.Definition
	// Registry, unless it is nil, holds all types in place of the built-in ones and Operators.
	Registry *operator.Registry
	// Memory is the bytes of rows that all runs together may hold before they spill to disk. The default is two fifths
	// of the machine's or container's memory.
	Memory int64
	// LocalCopy is the bytes that the node may keep in the system's temporary folder of what its workers read from a warehouse
	// on S3 and write to it. The default is DefaultLocalCopy, and a negative number keeps nothing.
	LocalCopy int64
	// KeepWarm has the node start Python ahead for each operator that has just run, so that the run after an edit does not wait for
	// its imports. That takes the memory of those processes for as long as the node lives.
	KeepWarm bool
	// Log gets a listening node's events, and any node's internal errors. Nil means slog.Default.
	Log *slog.Logger
	// Gate is for tests. It intercepts every call to the warehouse and the catalog.
	Gate storage.Gate
	// Rewrites is for tests. Unless it is nil, it takes the place of the usual rewrites of a plan.
	Rewrites []plan.Rewrite

	// Listen is the HOST:PORT to serve at; port 0 picks one. It makes the node a member of a cluster, of which a process
	// may hold only one. The fields below need it.
	Listen string
	// Advertise is the address at which others reach the node, if that is not Listen.
	Advertise string
	// Join holds the addresses of members, with commas between. A name stands for all that it resolves to. Without Join the
	// node begins a cluster. It may also do so if it is itself among them, and no other answers.
	Join string
	// JoinWait is how long a node that is not among those tries to reach one. The default is DefaultJoinWait.
	JoinWait time.Duration
	// LookupHost, unless it is nil, resolves the names in Join in place of the system.
	LookupHost func(ctx context.Context, host string) ([]string, error)
	// Name is for people. The default is the advertised address.
	Name string
	// Secret and SecretFile are as in client.DialOptions. A node without Join makes the file if it is missing.
	Secret, SecretFile string
}

// MakesCatalog reports whether Start will have to make the default catalog in a local warehouse, so that nothing is saved yet.
func (c Config) MakesCatalog() bool {
	if c.Catalog != "" || warehouse.IsS3(c.Warehouse) {
		return false
	}
	_, err := os.Stat(filepath.Join(c.warehouseAddress(), warehouse.CatalogName))
	return errors.Is(err, fs.ErrNotExist)
}

func (c Config) warehouseAddress() string {
	return cmp.Or(c.Warehouse, filepath.Join(c.Dir, DefaultWarehouse))
}

// Node runs workflows. Any number of nodes, in one process or several, may share a warehouse.
type Node struct {
	config    Config
	self      *pb.Member
	warehouse *warehouse.Warehouse
	system    *actor.System
	host      *actor.PID
	hashes    source.Recent
	// errands are the kinds that the node runs for others.
	errands []errand.Server
	// identities holds the identity of each operator type, by which nodes tell whether they have the same operators.
	identities map[string]string
	// controllers is nil on a node without a catalog.
	controllers *control.Service
	// member is nil on an embedded node.
	member *member

	// undo holds the steps of Close, in the order in which start added them.
	undo  []func() error
	close func() error
}

// Start starts a node, which must be closed.
func Start(ctx context.Context, c Config) (*Node, error) {
	c.Log = cmp.Or(c.Log, slog.Default())
	n := &Node{config: c}
	n.close = sync.OnceValue(func() (err error) {
		for _, undo := range slices.Backward(n.undo) {
			err = errors.Join(err, undo())
		}
		return err
	})
	if err := n.start(ctx); err != nil {
		_ = n.close()
		return nil, err
	}
	return n, nil
}

// onClose adds a step to Close, which takes them in reverse.
func (n *Node) onClose(undo func()) {
	n.undo = append(n.undo, func() error {
		undo()
		return nil
	})
}

func (n *Node) start(ctx context.Context) (err error) {
	c := n.config
	registry := c.Registry
	if registry == nil {
		if registry, err = operator.NewRegistry(c.Operators...); err != nil {
			return err
		}
	}
	if n.identities, err = registry.Identities(); err != nil {
		return err
	}
	n.errands = append(registry.Errands(), source.Hashing)
	if n.warehouse, err = warehouse.Open(ctx, c.warehouseAddress(), c.Gate); err != nil {
		return err
	}
	n.onClose(n.warehouse.KeepLocalCopy(cmp.Or(c.LocalCopy, DefaultLocalCopy)))
	memory := spill.Limit(max(c.Memory, 0))
	n.self = &pb.Member{
		Id: rand.Text(), Name: "local", Cores: int32(spill.Workers(runtime.GOMAXPROCS(0), memory)),
		Memory: memory, WarehouseId: n.warehouse.ID(), StartedUnixNanos: time.Now().UnixNano(), Operators: xxh3.HashString(fmt.Sprint(n.identities)),
	}
	n.system = actor.NewSystem(c.Log)
	n.onClose(n.system.Close)
	workers := worker.Config{
		System: n.system, Warehouse: n.warehouse, Self: n.self, Registry: registry, Hashes: &n.hashes,
		Budget:   spill.NewBudget(memory),
		Plans:    func(run string, revision int32) *plan.Plan { return n.controllers.PlanOf(run, revision) },
		Standing: func(ctx context.Context, run string) error { return n.controllers.Standing(ctx, run) },
		Relief:   n.relief,
		Desk:     n.desk,
	}
	if c.KeepWarm {
		workers.Shelf = &worker.Shelf{}
		n.onClose(workers.Shelf.Close)
	}
	log := slog.New(slog.DiscardHandler)
	open := n.openCatalog
	if c.Listen != "" {
		if err := n.listen(); err != nil {
			return err
		}
		log = c.Log
		open = n.admit
		workers.Exchange = n.member.exchange
	}
	workers.Log = log
	db, err := open(ctx)
	if err != nil {
		return err
	}
	n.self.Controls = db != nil
	if n.self.Controls {
		n.undo = append(n.undo, db.Close)
		rewrites := n.config.Rewrites
		if rewrites == nil {
			rewrites = rewrite.All(rewrite.Large)
		}
		config := controller.Config{
			System: n.system, Warehouse: n.warehouse, Catalog: db, Registry: workers.Registry, Rewrites: rewrites,
			Cluster: cluster{n}, Log: log, Budget: workers.Budget, Stashes: workers.Budget.ForStashes(),
		}
		if n.member != nil && catalog.IsPostgres(c.Catalog) {
			config.Sealer = n.member.keys
		}
		n.controllers = control.New(config)
	}
	if n.host, err = n.system.SpawnNamed(worker.NewHost(workers), hostName); err != nil {
		return err
	}
	n.undo = append(n.undo, func() error { return n.system.Stop(n.host) })
	if n.member != nil {
		return n.serve()
	}
	n.onClose(func() { n.controllers.Close(nil) })
	return nil
}

// openCatalog opens the configured catalog or the default one. For a warehouse on S3, that is in the local
// DefaultWarehouse.
func (n *Node) openCatalog(ctx context.Context) (*catalog.Catalog, error) {
	address := cmp.Or(n.config.Catalog, n.warehouse.Path(warehouse.CatalogName))
	if n.config.Catalog == "" && warehouse.IsS3(n.config.Warehouse) {
		local, err := warehouse.Open(context.Background(), filepath.Join(n.config.Dir, DefaultWarehouse), nil)
		if err != nil {
			return nil, err
		}
		address = local.Path(warehouse.CatalogName)
	}
	opened, err := catalog.Open(ctx, address, n.warehouse, n.config.Gate)
	if err == nil {
		catalog.Keeper{Warehouse: n.warehouse, Catalog: opened}.Announce()
	}
	return opened, err
}

// relief returns what makes room on a full disk for a run's write. It is nil on a node without a catalog, which cannot
// tell which results are unneeded.
func (n *Node) relief(run string, essential bool) disk.Relief {
	if n.controllers == nil {
		return nil
	}
	return n.controllers.Relief(run, essential)
}

// Client returns a client of this node.
func (n *Node) Client() *client.Client { return client.New(service{n}) }

// Address returns the address that the node is bound to, or "" if it is embedded.
func (n *Node) Address() string {
	if n.member == nil {
		return ""
	}
	return n.member.port.Addr().String()
}

// Close ends or hands over the runs that the node controls, leaves the cluster, and releases the catalog. See also Drain.
func (n *Node) Close() error { return n.close() }
