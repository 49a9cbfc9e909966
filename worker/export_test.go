package worker

import (
	"testing"

	pb "github.com/reprise-flow/reprise/proto"
)

// DropMarkers takes alignment out until the test ends, so that each step changes as soon as it is told.
func DropMarkers(t *testing.T) {
	markedLinks = func(*pb.Change) []int32 { return nil }
	t.Cleanup(func() { markedLinks = (*pb.Change).GetLinks })
}
