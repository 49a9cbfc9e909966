package blueprint

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	pb "github.com/reprise-flow/reprise/proto"
	"github.com/reprise-flow/reprise/region"
)

// Handover is a required output of a learning plan that has been carried out. The run's later plans read it, even if no other run
// could, so that nothing is computed or paid for twice. See plan.Learning.
type Handover struct {
	// Operator, Port and Recipe find the port in another plan. Recipe is the key of that, which a volatile port has too.
	Operator, Port, Recipe string
	Location               string
	Rows                   int64
	// Executions holds those that the rows come from, by their steps' ids.
	Executions map[string]*pb.Execution
}

// ReportLater adds to a report the operators that a learning plan leaves to the next, as its last level.
func (b *Blueprint) ReportLater(report *pb.Report) {
	learning := b.Plan.Learning
	if learning == nil {
		return
	}
	reason := fmt.Sprintf("it is planned once the columns of %s are known", english.WordSeries(learning.Operators, "and"))
	rest := &pb.RegionReport{Id: int32(len(b.Schedule.Regions))}
	ports := map[string]string{}
	for _, step := range b.Plan.Steps {
		for _, port := range step.Ports {
			ports[port.Alias] = port.Name
		}
	}
	for _, later := range learning.Later {
		r := &pb.StepReport{Id: later.Name, Operator: later.Name, Owner: OwnerOf(later.Name, b.Plan.Queries), Reason: pb.Clean(reason)}
		inputs := later.Inputs
		if slices.Contains(learning.Operators, later.Name) {
			r.Reason = "its columns are known once its first steps have run"
			inputs = []string{later.Name + "." + later.Outputs[0]}
		}
		for _, output := range later.Outputs {
			r.Outputs = append(r.Outputs, &pb.PortReport{Port: later.Name + "." + output, Alias: later.Name + "." + output})
		}
		for _, from := range inputs {
			link := &pb.LinkReport{From: from, To: later.Name + ".in", Status: region.Materialized.String()}
			if operator, _, _ := strings.Cut(from, "."); operator == later.Name || !slices.Contains(rest.Steps, operator) {
				link.From = cmp.Or(ports[from], from)
			}
			report.Links = append(report.Links, link)
			if report.WrittenLinks != nil {
				report.WrittenLinks = append(report.WrittenLinks, link)
			}
		}
		report.Steps = append(report.Steps, r)
		rest.Steps = append(rest.Steps, later.Name)
	}
	report.Levels = append(report.Levels, &pb.Level{Regions: []*pb.RegionReport{rest}})
}
