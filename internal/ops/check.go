package ops

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/reprise-flow/reprise/internal/vec"
)

// Check returns an error unless some types can be registered together: their names are distinct, and each one's settings
// can be decoded and put in a key.
func Check(definitions ...Definition) error {
	taken := map[string]bool{}
	for _, d := range definitions {
		if taken[d.Type] {
			return fmt.Errorf("operator type %q is defined twice", d.Type)
		}
		taken[d.Type] = true
		if err := d.check(); err != nil {
			return fmt.Errorf("operator type %q: %w", d.Type, err)
		}
	}
	return nil
}

func (d Definition) check() error {
	if d.New == nil {
		return errors.New("it has no New")
	}
	settings := reflect.ValueOf(StructOf(d.New()))
	if settings.Kind() != reflect.Pointer || settings.Elem().Kind() != reflect.Struct {
		return errors.New("its New must return a pointer to a struct")
	}
	for field := range settings.Elem().Type().Fields() {
		if err := checkField(field); err != nil {
			return fmt.Errorf("field %s of its settings: %w", field.Name, err)
		}
	}
	return nil
}

func checkField(field reflect.StructField) error {
	name, _, _ := strings.Cut(field.Tag.Get("setting"), ",")
	switch {
	case name == "-":
		return nil
	case name == "":
		// It could change the rows without changing the key.
		return errors.New(`it needs the tag setting:"NAME" or, if it does not affect the rows, setting:"-"`)
	case !field.IsExported():
		return errors.New("a setting must be exported")
	case field.Tag.Get("oneof") != "" && field.Type.Kind() != reflect.String:
		return errors.New("only a string can have the tag oneof")
	}
	return checkType(field.Type, nil)
}

// plainTypes are those that a setting can have in any place.
var plainTypes = []reflect.Type{
	reflect.TypeFor[string](), reflect.TypeFor[bool](), reflect.TypeFor[int64](), reflect.TypeFor[float64](),
	reflect.TypeFor[vec.Type](), reflect.TypeFor[Column](), reflect.TypeFor[Expr](), reflect.TypeFor[SortKey](),
	reflect.TypeFor[Cell](), reflect.TypeFor[Target](), reflect.TypeFor[Path](), reflect.TypeFor[Code](), reflect.TypeFor[Value](),
	reflect.TypeFor[Upstream](), reflect.TypeFor[GroupKey](), reflect.TypeFor[Secret](), reflect.TypeFor[ForeignSQL](),
}

// checkType checks the type of a setting or of a part of one. outer lists the types that it lies in, the nearest last.
func checkType(t reflect.Type, outer []reflect.Type) error {
	if slices.Contains(plainTypes, t) {
		return nil
	}
	if slices.Contains(outer, t) {
		return fmt.Errorf("%s holds itself; use operator.Value", t)
	}
	standsAlone := len(outer) == 0 || mappedType(outer[len(outer)-1]) != nil
	switch mapped := mappedType(t); {
	case t == reflect.TypeFor[Files]() && standsAlone:
		return nil
	case t == reflect.TypeFor[Files]():
		return errors.New("operator.Files cannot be behind a pointer or in a slice; by itself it may be left out, and takes a list")
	case mapped != nil && standsAlone:
		return checkType(mapped, append(outer, t))
	case mapped != nil:
		return errors.New("a mapping cannot be behind a pointer or in a slice; use it by itself, or use operator.Value")
	case t.Kind() == reflect.Pointer, t.Kind() == reflect.Slice:
		return checkType(t.Elem(), append(outer, t))
	}
	return fmt.Errorf("a setting cannot have the type %s; use string, bool, int64, float64 or a type that operator.Settings lists", t)
}

// mappedType returns the type of a mapping's values, or nil if t is not a slice of Entry.
func mappedType(t reflect.Type) reflect.Type {
	if t.Kind() != reflect.Slice || t.Elem().PkgPath() != reflect.TypeFor[Line]().PkgPath() {
		return nil
	}
	if entry, ok := reflect.Zero(t.Elem()).Interface().(entryOf); ok {
		return entry.valueType()
	}
	return nil
}
