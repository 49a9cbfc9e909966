package machine

import (
	"testing"

	"github.com/reprise-flow/reprise/plan"
	pb "github.com/reprise-flow/reprise/proto"
)

func TestWorkersSpreadByCores(t *testing.T) {
	p := newPlacer(there, []*pb.Member{here, {Name: "big", Cores: 3}})
	step := &plan.Step{}
	names := func(workers int) (all string) {
		for _, place := range p.place(step, workers, false) {
			all += p.used[place].Name + " "
		}
		return all
	}
	if got := names(p.defaultWorkers()); got != "there here big here big big " {
		t.Errorf("got %s", got)
	}
	step.Together = true
	if names(2) != "big big " {
		t.Errorf("together: %s", names(2))
	}
}
