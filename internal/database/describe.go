package database

import (
	"context"
	"errors"
	"fmt"

	"github.com/reprise-flow/reprise/internal/vec"
)

// Describe returns the source's columns. Where the database does not state a type, and needed says that the column needs
// one, its values tell it. That runs the query once more.
func (s *Source) Describe(ctx context.Context, needed func(name string) bool) ([]Column, error) {
	session, err := s.db.connect(ctx, describing)
	if err != nil {
		return nil, err
	}
	defer session.close()
	columns, err := s.columns(ctx, session)
	if err != nil {
		return nil, s.failure(err)
	}
	return columns, s.failure(s.survey(ctx, session, columns, needed))
}

func (s *Source) columns(ctx context.Context, session session) ([]Column, error) {
	columns, err := session.columns(ctx, s.selecting([]string{"*"}, " LIMIT 0"))
	if err != nil {
		return nil, err
	} else if len(columns) == 0 {
		return nil, errors.New("there are no columns")
	}
	seen := map[string]bool{}
	for _, c := range columns {
		if seen[c.Name] {
			return nil, fmt.Errorf("two columns are named %s; give each a name of its own with AS", c.Name)
		}
		seen[c.Name] = true
	}
	return columns, nil
}

// survey fills in the types that are unknown and needed.
func (s *Source) survey(ctx context.Context, session session, columns []Column, needed func(name string) bool) error {
	var unknown []*Column
	var aggregates []string
	var typesOf []func(string) (vec.Type, error)
	for i, c := range columns {
		if !c.Type.Known() && needed(c.Name) {
			aggregate, typeOf := s.db.engine.survey(s.reference(c))
			unknown = append(unknown, &columns[i])
			aggregates = append(aggregates, aggregate)
			typesOf = append(typesOf, typeOf)
		}
	}
	if unknown == nil {
		return nil
	}
	found, err := firstRow(ctx, session, len(aggregates), s.selecting(aggregates, ""))
	if err != nil {
		return err
	}
	for i, c := range unknown {
		if c.Type, err = typesOf[i](found[i]); err != nil {
			return misfit(*c, err)
		}
	}
	return nil
}

// failure says where an error comes from. Nil stays nil.
func (s *Source) failure(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot read %s: %w", s.db.Name, err)
}

// misfit is the error for a value that its column's type cannot hold.
func misfit(c Column, err error) error {
	return fmt.Errorf("column %s: %w; give the column another type in `types`, such as text", c.Name, err)
}
