package jsonpath

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/reprise-flow/reprise/internal/lazy"
)

// Path leads from a value to one inside it.
type Path []step

// step has a key for an object, an index for an array, or both. A negative index counts from the end.
type step struct {
	key               string
	index             int64
	inObject, inArray bool
}

var (
	dollarStep   = lazy.Regexp(`^(?:\."([^"]*)"|\.([^."\[][^.\[]*)|\[(?:#(-\d+)|(-?\d+))\])`)
	pointerIndex = lazy.Regexp(`^(0|[1-9]\d*)$`)
)

// Parse reads $.a."b c"[0], the pointer /a/b c/0, or else one key.
func Parse(text string) (p Path, err error) {
	rest, dollar := strings.CutPrefix(text, "$")
	switch {
	case text == "" || text[0] == '/':
		for key := range jsontext.Pointer(text).Tokens() {
			index, err := strconv.ParseInt(key, 10, 64)
			p = append(p, step{key, index, true, err == nil && pointerIndex().MatchString(key)})
		}
		return p, nil
	case !dollar:
		return Path{{key: text, inObject: true}}, nil
	}
	for rest != "" {
		m := dollarStep().FindStringSubmatch(rest)
		if m == nil || m[2] == "*" || m[2] == "**" {
			return nil, fmt.Errorf(`the JSON path %.80q is not valid at %.20q; write steps such as $.a."b.c"[0][#-1], without wildcards`, text, rest)
		}
		// An index beyond 64 bits comes back as the nearest that fits, which no array has either.
		index, _ := strconv.ParseInt(m[3]+m[4], 10, 64)
		p = append(p, step{m[1] + m[2], index, rest[0] == '.', rest[0] == '['})
		rest = rest[len(m[0]):]
	}
	return p, nil
}
