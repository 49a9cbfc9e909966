package ops

import (
	"cmp"
	"maps"
	"slices"

	"github.com/reprise-flow/reprise/internal/files/errand"
	"github.com/reprise-flow/reprise/internal/suggest"
)

// Arity says which keys name an operator's inputs.
type Arity uint8

// The arities.
const (
	NoInput    Arity = iota
	OneInput         // input
	TwoInputs        // left, right
	ManyInputs       // inputs
	MaybeInput       // input, which may be left out
)

// Definition describes an operator type.
type Definition struct {
	Type string
	// Summary says in a sentence or two what the operator gives. It opens its entry in the reference.
	Summary string
	// Version is part of every key. Raise it whenever the same settings and inputs could give other rows.
	// Zero declares none: the key then holds the program's own content, so that a new build reuses nothing.
	Version int
	Arity   Arity
	// Outputs names the operator's output ports, which are those of its last step.
	Outputs []string
	// New returns a pointer to the settings struct, holding its defaults.
	New func() Settings
	// Errands are the kinds that its Bind may give to Binder.Others.
	Errands []errand.Server
}

// Out is the Outputs of an operator with a single output port.
var Out = []string{"out"}

// Registry holds the operator types that workflows may use.
type Registry struct{ byType map[string]Definition }

// NewRegistry returns a registry of the given types. It panics if Check refuses them.
func NewRegistry(definitions ...Definition) *Registry {
	if err := Check(definitions...); err != nil {
		panic(err)
	}
	r := &Registry{byType: map[string]Definition{}}
	for _, d := range definitions {
		r.byType[d.Type] = d
	}
	return r
}

// Types returns the types' names, sorted.
func (r *Registry) Types() []string { return slices.Sorted(maps.Keys(r.byType)) }

// Definitions returns the types, sorted by name.
func (r *Registry) Definitions() []Definition {
	return slices.SortedFunc(maps.Values(r.byType), func(a, b Definition) int { return cmp.Compare(a.Type, b.Type) })
}

// Errands returns those of all types.
func (r *Registry) Errands() (all []errand.Server) {
	for _, d := range r.byType {
		all = append(all, d.Errands...)
	}
	return all
}

// Lookup returns a type's definition.
func (r *Registry) Lookup(name string) (Definition, error) {
	d, ok := r.byType[name]
	if !ok {
		return d, cmp.Or(unsupportedTypes.Find("operator type", name), suggest.Unknown("operator type", name, r.Types()))
	}
	return d, nil
}
