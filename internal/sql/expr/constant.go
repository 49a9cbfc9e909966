package expr

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/reprise-flow/reprise/internal/vec"
)

// Constant is a parameter's typed value. It behaves as the literal that String gives.
type Constant struct {
	// Value has one row. It is nil for a list.
	Value *vec.Vector
	// Items are a list's values, none of which is a list.
	Items []Constant
}

// NumberConstant types a number, which may have a sign, as SQL does: it is an int if it is whole and fits, a decimal
// of the digits written if there are at most 38, and a double if there are more or it has an exponent.
func NumberConstant(text string) (Constant, error) {
	unsigned := strings.TrimLeft(text, "+-")
	if unsigned == "" || len(text) > len(unsigned)+1 || numberPattern().FindString(unsigned) != unsigned {
		return Constant{}, fmt.Errorf("%.80q is not a number", text)
	}
	plain := []byte(strings.ReplaceAll(text, "_", ""))
	whole, fraction, _ := strings.Cut(strings.ReplaceAll(unsigned, "_", ""), ".")
	t := vec.Double
	if _, ok := vec.ParseInt(plain); ok {
		t = vec.Int
	} else if digits := len(whole) + len(fraction); digits <= vec.MaxDigits && !strings.ContainsAny(text, "eE") {
		t = vec.Decimal(digits, len(fraction))
	}
	v := vec.New(t, 0)
	if err := v.AppendParsed(plain); err != nil {
		return Constant{}, err
	}
	return Constant{Value: v}, nil
}

// String returns the value as an SQL literal, which differs for each type and value.
func (c Constant) String() string {
	v := c.Value
	if v == nil {
		items := make([]string, len(c.Items))
		for i, item := range c.Items {
			items[i] = item.String()
		}
		return "[" + strings.Join(items, ", ") + "]"
	}
	text := v.String(0)
	switch {
	case v.IsNull(0):
		text = "null"
	case v.Type == vec.Int, v.Type == vec.Boolean:
		return text
	case v.Type == vec.Text:
		return quote(text, "'")
	case temporal(v.Type):
		return v.Type.String() + " " + quote(text, "'")
	case v.Type == vec.Double && math.Abs(v.Floats[0]) <= math.MaxFloat64:
		return strconv.FormatFloat(v.Floats[0], 'e', -1, 64)
	default:
		if again, err := NumberConstant(text); err == nil && again.Value.Type == v.Type {
			return text
		}
		text = quote(text, "'")
	}
	return fmt.Sprintf("cast(%s as %s)", text, v.Type)
}
