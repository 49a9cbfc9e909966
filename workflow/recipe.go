package workflow

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/internal/sql/expr/zone"
	"github.com/reprise-flow/reprise/internal/vec"
	"github.com/reprise-flow/reprise/plan"
)

// keyFormat changes whenever a recipe is spelled differently, or the meaning of an expression changes.
const keyFormat = "1"

// settingsRecipe gathers what an operator's own settings add to a recipe. It walks every field, so none can be forgotten.
type settingsRecipe struct {
	recipe   plan.Recipe
	params   map[string]expr.Constant
	usedIn   map[string]string
	used     []string
	zoned    bool
	volatile string
}

func describeSettings(d *declared, identity string, params map[string]expr.Constant) *settingsRecipe {
	return describeWanted(d, identity, params, func(f field) bool { return !f.unkeyed })
}

// describeUnkeyed returns an operator's plan.Step.Stated and Released, given what it depends on beyond its settings. They
// are nil if its key leaves nothing out.
func describeUnkeyed(d *declared, identity string, params map[string]expr.Constant, depended plan.Recipe) (stated, released plan.Recipe) {
	if !slices.ContainsFunc(fieldsOf(d.settings), func(f field) bool { return f.unkeyed }) || hasNoRefresh(d) {
		return nil, nil
	}
	stated = describeWanted(d, identity, params, func(field) bool { return true }).recipe
	released = describeWanted(d, identity, params, func(f field) bool { return !f.unkeyed || f.wasKeyed }).recipe
	return append(stated, depended...), append(released, depended...)
}

func fileIngredient(name string, content []byte) plan.Ingredient {
	return plan.Ingredient{Kind: plan.KindFile, Value: fmt.Sprintf("%x", sha256.Sum256(content)), Note: name}
}

func describeWanted(d *declared, identity string, params map[string]expr.Constant, wanted func(field) bool) *settingsRecipe {
	s := &settingsRecipe{params: params, usedIn: map[string]string{}, recipe: plan.Recipe{
		{Kind: plan.KindVersion, Name: "key format", Value: keyFormat},
		{Kind: plan.KindSetting, Name: "type", Value: d.definition.Type},
		{Kind: plan.KindVersion, Name: "behaviour", Value: identity},
	}}
	for i, f := range fieldsOf(d.settings) {
		if wanted(f) && (!f.added || !f.value.Equal(fieldsOf(d.definition.New())[i].value)) {
			s.add(f.name, f.value)
		}
	}
	if s.zoned {
		s.recipe = append(s.recipe, plan.Ingredient{Kind: plan.KindFile, Name: "zones", Value: zone.Edition(), Note: "the machine's time zone rules"})
	}
	slices.Sort(s.used)
	for _, name := range s.used {
		if value, ok := params[name]; ok {
			s.recipe = append(s.recipe, plan.Ingredient{Kind: plan.KindParam, Name: name, Value: value.String(), Note: s.usedIn[name]})
		}
	}
	return s
}

func (s *settingsRecipe) add(name string, v reflect.Value) {
	if files, ok := v.Interface().(ops.Files); ok {
		s.recipe = slices.Grow(s.recipe, len(files.List))
		for _, f := range files.List {
			s.recipe = append(s.recipe, plan.Ingredient{Kind: plan.KindFile, Name: name, Value: f.Hash, Note: f.Name})
		}
		return
	}
	if (v.Kind() == reflect.Pointer || v.Kind() == reflect.Slice) && v.IsNil() {
		return
	}
	if v.Kind() != reflect.Slice || !isEntry(v.Type().Elem()) {
		s.recipe = append(s.recipe, plan.Ingredient{Kind: plan.KindSetting, Name: name, Value: s.spell(name, v)})
		return
	}
	// A mapping is its names in order, and then each entry apart, so that a reason can name the one that changed.
	names := make([]string, v.Len())
	for i := range names {
		names[i] = quoteOdd(v.Index(i).Field(entryName).String())
	}
	s.recipe = append(s.recipe, plan.Ingredient{Kind: plan.KindSetting, Name: name, Value: "[" + strings.Join(names, ", ") + "]"})
	for i, entry := range names {
		s.add(name+"."+entry, v.Index(i).Field(entryValue))
	}
}

// spell returns a value as readable text that no other value of its type shares.
func (s *settingsRecipe) spell(setting string, v reflect.Value) string {
	switch value := v.Interface().(type) {
	case string:
		return quoteOdd(value)
	case bool, int64, float64, vec.Type:
		return fmt.Sprint(value)
	case ops.Column:
		return quoteOdd(value.Name)
	case ops.Upstream:
		return "input"
	case ops.Target:
		return quoteOdd(value.Name)
	case ops.Path:
		return quoteOdd(value.Name)
	case ops.ForeignSQL:
		return value.String()
	case ops.Secret:
		return "hidden"
	case ops.Code:
		return quoteOdd(value.Text)
	case ops.Value:
		return spellValue(value)
	case ops.Cell:
		if value.Null {
			return "(" + value.Text + ")" // to `nulls`, the way that a null is spelled matters
		}
		return quoteOdd(value.Text)
	case ops.Expr:
		s.uses(setting, value.Tree)
		return value.Tree.String()
	case ops.GroupKey:
		return s.spellGroupKey(setting, value)
	case ops.SortKey:
		s.uses(setting, value.Tree)
		return value.String()
	}
	if v.Kind() == reflect.Pointer {
		return s.spell(setting, v.Elem())
	}
	items := make([]string, v.Len())
	for i := range items {
		items[i] = s.spell(setting, v.Index(i))
	}
	return "[" + strings.Join(items, ", ") + "]"
}

func (s *settingsRecipe) spellGroupKey(setting string, key ops.GroupKey) string {
	if key.Tree == nil {
		return quoteOdd(key.Name)
	}
	s.uses(setting, key.Tree)
	if key.Named {
		return "{" + quoteOdd(key.Name) + ": " + key.Tree.String() + "}"
	}
	return "(" + key.Tree.String() + ")"
}

func (s *settingsRecipe) uses(setting string, tree *expr.Node) {
	s.volatile = cmp.Or(s.volatile, tree.Volatile())
	s.zoned = s.zoned || tree.UsesZones()
	for _, name := range tree.Params() {
		if s.usedIn[name] == "" {
			s.usedIn[name] = setting
			s.used = append(s.used, name)
		}
	}
}

func quoteOdd(text string) string {
	if paramName().MatchString(text) {
		return text
	}
	return strconv.Quote(text)
}
