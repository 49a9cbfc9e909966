// Package node assembles a node inside the calling process: a warehouse, a catalog, and the actors that run workflows.
// It opens no socket. Start fails when the warehouse or the catalog cannot be opened.
package node

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"runtime"
	"sync"

	"github.com/reprise-flow/reprise/actor"
	"github.com/reprise-flow/reprise/client"
	"github.com/reprise-flow/reprise/controller"
	"github.com/reprise-flow/reprise/operator"
	"github.com/reprise-flow/reprise/operator/builtin"
	"github.com/reprise-flow/reprise/storage"
	"github.com/reprise-flow/reprise/worker"
)

// DefaultWarehouse is the warehouse's folder when none is named.
const DefaultWarehouse = ".reprise"

// Config describes a node. The zero value keeps results in DefaultWarehouse in the current folder.
type Config struct {
	// Warehouse is the folder for results. It is made if it does not exist.
	Warehouse string
	// Catalog is the SQLite file that lists them, by default in the warehouse.
	Catalog string
	// Operators are types to offer beside the built-in ones.
	Operators []operator.Definition
	// Log gets internal errors. Nil means slog.Default.
	Log *slog.Logger
}

// Node runs workflows. Any number of nodes, in one process or several, may share a warehouse.
type Node struct {
	service service
	close   func() error
}

// Start starts a node, which must be closed.
func Start(ctx context.Context, c Config) (*Node, error) {
	warehouse, err := storage.OpenWarehouse(cmp.Or(c.Warehouse, DefaultWarehouse))
	if err != nil {
		return nil, err
	}
	catalog, err := storage.OpenCatalog(ctx, cmp.Or(c.Catalog, warehouse.Path(storage.CatalogName)), warehouse.ID())
	if err != nil {
		return nil, err
	}
	system := actor.NewSystem(cmp.Or(c.Log, slog.Default()))
	controllers := controller.NewService(controller.Config{
		System: system, Warehouse: warehouse, Catalog: catalog, Node: "local", Workers: runtime.GOMAXPROCS(0),
		Registry: operator.NewRegistry(append(builtin.Definitions(), c.Operators...)...),
	})
	host := system.Spawn(worker.NewHost(system, warehouse, controllers.PlanOf))
	return &Node{service: service{controllers, host}, close: sync.OnceValue(func() error {
		controllers.Close()
		defer system.Close()
		return errors.Join(system.Stop(host), catalog.Close())
	})}, nil
}

// Client returns a client of this node.
func (n *Node) Client() *client.Client { return client.New(n.service) }

// Close cancels the node's runs, waits for them to end, and releases the catalog.
func (n *Node) Close() error { return n.close() }
