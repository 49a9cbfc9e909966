package machine

import (
	"fmt"
	"slices"

	pb "github.com/reprise-flow/reprise/proto"
)

// Verdict is how a result that was computed again compares with the saved one. The zero value says that they are equal.
type Verdict struct {
	// Difference says how the new result differs.
	Difference string
	// Err says why the two could not be compared.
	Err error
}

// failIfDifferent fails a run with --verify at the first port that differs or, failing that, could not be compared.
func (m *Machine) failIfDifferent() {
	a := m.current
	var differs, unknown *pb.Failure
	for i, step := range slices.Backward(a.Plan.Steps) {
		if !a.Schedule.Retained[i] && m.ranEarlier[step.ID] != nil {
			continue // it was compared when a learning plan ran it
		}
		for _, port := range slices.Backward(a.Schedule.Plan.Ports(i)) {
			name := a.PlanPort(port).Alias
			v := a.port(port).verdict
			_, compared := a.Compared[port]
			switch {
			case !compared:
			case v == nil:
				unknown = pb.FailureOf(fmt.Errorf("%s: %s could not be stored, and so was not compared", step.Where, name))
			case v.Err != nil:
				unknown = pb.FailureOf(fmt.Errorf("%s: %s was not compared: %w", step.Where, name, v.Err))
			case v.Difference != "":
				differs = pb.FailureOf(fmt.Errorf("%s: %s differs from its saved result: %s. To replace that, run with --force %s",
					step.Where, name, v.Difference, step.Operator))
				differs.Step = step.ID
			}
		}
	}
	m.fail(differs)
	m.fail(unknown)
}
