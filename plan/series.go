package plan

import "fmt"

// Series returns a function that gives a port's series: the key of all that its rows depend on, with the paths that its
// readers state in place of the files that those found. So the results of one series differ only by changes to the data,
// and each outdates the one before. A port has none, which is "", unless it is at or below a reader and below no users' code.
func (p *Plan) Series() func(Output) string {
	work := make([]string, len(p.Steps))
	reads := make([]bool, len(p.Steps))
	for index, step := range p.Steps {
		recipe := p.workOf(step)
		for _, pattern := range step.Patterns {
			recipe = append(recipe, Ingredient{Kind: KindFile, Name: "pattern", Value: pattern})
		}
		reads[index] = len(step.Slices) > 0
		for _, link := range step.Links {
			l := p.Links[link]
			recipe = append(recipe, Ingredient{Kind: KindInput, Name: fmt.Sprint(l.Output), Value: work[l.From]})
			reads[index] = reads[index] || reads[l.From]
		}
		work[index] = recipe.Key()
	}
	return func(at Output) string {
		step := p.Steps[at.Step]
		port := step.Ports[at.Port]
		if !reads[at.Step] || port.Key == "" || len(step.ObservedSteps) > 0 {
			return ""
		}
		// A result with some of a port's rows or columns does not outdate one with others. Those with all columns are of one
		// series, even if a new file has brought another.
		var columns []string
		if port.columns != nil {
			for _, f := range step.Stored(at.Port) {
				columns = append(columns, f.Name)
			}
		}
		return Recipe{
			{Kind: KindPort, Name: port.Name, Value: work[at.Step]},
			{Kind: KindRewrite, Name: port.Part, Value: fmt.Sprintf("%q", columns)},
		}.Key()
	}
}
