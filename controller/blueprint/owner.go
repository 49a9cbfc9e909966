package blueprint

import (
	"slices"
	"strings"
)

// OwnerOf returns the one among some names that an operator is a part of, or else the operator. It is for operators that have no
// step to tell that, and relies on a part being named as in result:join.
func OwnerOf(operator string, names []string) string {
	colon := strings.LastIndexByte(operator, ':')
	if colon < 0 || slices.Contains(names, operator) || !slices.Contains(names, operator[:colon]) {
		return operator
	}
	return operator[:colon]
}
