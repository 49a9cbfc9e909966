package node

import (
	"context"

	"github.com/apache/arrow/go/v17/arrow"

	"github.com/reprise-flow/reprise/actor"
	"github.com/reprise-flow/reprise/client"
	"github.com/reprise-flow/reprise/controller"
	pb "github.com/reprise-flow/reprise/proto"
	"github.com/reprise-flow/reprise/storage"
)

// service is the client.Service of a node in the client's own process.
type service struct {
	*controller.Service
	host *actor.PID
}

func (s service) Submit(ctx context.Context, request *pb.RunRequest) (client.Feed, error) {
	run, err := s.Service.Submit(ctx, request, s.host)
	if err != nil {
		return nil, err
	}
	return run, nil
}

func (s service) Read(ctx context.Context, request *pb.ReadRequest) (*pb.ResultInfo, client.Records, error) {
	info, result, err := s.Service.Read(ctx, request)
	if err != nil {
		return nil, nil, err
	}
	return info, &records{result: result, schema: result.Schema.Arrow()}, nil
}

type records struct {
	result *storage.Result
	schema *arrow.Schema
	next   int
}

func (r *records) Schema() *arrow.Schema { return r.schema }

func (r *records) Next() (arrow.Record, error) {
	if r.next == len(r.result.Batches) {
		return nil, nil
	}
	r.next++
	return r.result.Record(r.next - 1)
}

func (r *records) Close() { r.result.Close() }
