package lookup

import (
	"context"
	"path/filepath"

	"github.com/reprise-flow/reprise/internal/files/errand"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/plan"
	pb "github.com/reprise-flow/reprise/proto"
	"github.com/reprise-flow/reprise/storage/catalog"
	"github.com/reprise-flow/reprise/storage/warehouse"
	"github.com/reprise-flow/reprise/workflow"
)

// Cluster is what planning needs to know of the nodes.
type Cluster interface {
	// Self has no address if the node is inside a client's process.
	Self() *pb.Member
	// Members includes Self.
	Members() []*pb.Member
	// Check asks another member whether some observations hold there.
	Check(ctx context.Context, m *pb.Member, request *pb.CheckRequest) (*pb.Checked, error)
	// Others returns a way to give errands to each member but Self.
	Others() []errand.Node
	// Operators asks another member for the identity of each of its operator types.
	Operators(ctx context.Context, m *pb.Member) (map[string]string, error)
}

// Config is what a node gives its planners.
type Config struct {
	Warehouse *warehouse.Warehouse
	Catalog   *catalog.Catalog
	Registry  *ops.Registry
	Rewrites  []plan.Rewrite
	Cluster   Cluster
}

// Keeper returns what keeps the warehouse and the catalog in step.
func (c Config) Keeper() catalog.Keeper {
	return catalog.Keeper{Warehouse: c.Warehouse, Catalog: c.Catalog}
}

// CompileOptions returns the options with which this node compiles a workflow to run it.
func (c Config) CompileOptions() workflow.Options {
	options := workflow.Options{Registry: c.Registry, Memory: c.Catalog, Rewrites: c.Rewrites}
	if self := c.Cluster.Self(); self.Address != "" {
		options.Node = self.Name
		options.Others = c.Cluster.Others()
	}
	return options
}

// OriginOf returns what tells apart workflows that have one name only because their files do.
func OriginOf(document *pb.Document, named bool) catalog.Origin {
	file := filepath.Join(string(document.GetDir()), filepath.Base(string(document.GetFile())))
	return catalog.Origin{Named: named, File: file, Digest: workflow.Digest(document)}
}
