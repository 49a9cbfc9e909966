package observe

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/reprise-flow/reprise/internal/files/source"
	pb "github.com/reprise-flow/reprise/proto"
)

// Code is what a step's key leaves out, and what its observations are therefore made and checked with.
type Code struct {
	// Python is the setting for FindPython.
	Python string
	// TextHash stands for the code with its comments and layout.
	TextHash string
	// Secrets names the variables whose values do not affect the result.
	Secrets []string
}

// For returns the view that some code would have. It shares what has been looked at with v.
func (v *View) For(code Code) *View {
	view := *v
	view.code = code
	return &view
}

// CheckRequest asks another node whether some observations of the view's code hold there.
func (v *View) CheckRequest(observations []*pb.Observation, restored []*pb.WrittenFile) *pb.CheckRequest {
	return &pb.CheckRequest{
		Dir: []byte(v.dir), Observations: observations, Restored: restored,
		Python: []byte(v.code.Python), TextHash: v.code.TextHash, Secrets: v.code.Secrets,
	}
}

// Check answers a CheckRequest, as View.Changed does.
func Check(ctx context.Context, request *pb.CheckRequest, memory source.Memory) string {
	code := Code{Python: string(request.Python), TextHash: request.TextHash, Secrets: request.Secrets}
	return NewView(ctx, string(request.Dir), memory).For(code).Restored(request.Restored).Changed(request.Observations)
}

// NoteCode tells which code is about to start.
func (r *Recorder) NoteCode(code Code) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	code.Secrets = slices.Concat(code.Secrets, r.view.code.Secrets) // an update may have replaced the code
	r.view.code = code
}

// Conceal returns some observations without a trace of the secrets' values, or of whether they are set.
func (c Code) Conceal(observations []*pb.Observation) []*pb.Observation {
	if len(c.Secrets) == 0 {
		return observations
	}
	concealed := make([]*pb.Observation, len(observations))
	for i, o := range observations {
		concealed[i] = c.conceal(o)
	}
	return concealed
}

func (c Code) conceal(o *pb.Observation) *pb.Observation {
	switch kind := Kind(o.Kind); {
	case len(c.Secrets) == 0:
	case kind == Variable && c.isSecret(string(o.Name)):
		return &pb.Observation{Kind: string(Secret), Name: o.Name}
	case kind == Environment:
		return withValue(o, c.withoutSecrets(o.Value))
	case kind == Network:
		return withValue(o, c.Redact(o.Value))
	}
	return o
}

func withValue(o *pb.Observation, value string) *pb.Observation {
	o = proto.CloneOf(o)
	o.Value = value
	return o
}

func (c Code) isSecret(name string) bool { return slices.Contains(c.Secrets, name) }

// withoutSecrets takes a value of the kind Environment.
func (c Code) withoutSecrets(names string) string {
	return strings.Join(slices.DeleteFunc(strings.Split(names, "="), c.isSecret), "=")
}

// shortestSecret is the length below which a value is left in a text, since it would be found all over it.
const shortestSecret = 4

// Redact replaces the secrets' values in a text. It takes each line of a value alone, since a log does.
func (c Code) Redact(text string) string {
	var values []string
	for _, name := range c.Secrets {
		for line := range strings.Lines(os.Getenv(name)) {
			values = append(values, strings.TrimSpace(line))
		}
	}
	slices.SortFunc(values, func(a, b string) int { return cmp.Compare(len(b), len(a)) }) // one may hold another
	for _, value := range values {
		if len(value) >= shortestSecret {
			text = strings.ReplaceAll(text, value, "***")
		}
	}
	return text
}
