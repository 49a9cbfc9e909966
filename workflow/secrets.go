package workflow

import (
	"slices"
	"strings"

	"github.com/reprise-flow/reprise/internal/lazy"
	"github.com/reprise-flow/reprise/internal/ops"
)

// password finds what may be a password in a URL of any scheme. It takes too much rather than too little, since one that
// is not percent-encoded may hold any character.
var password = lazy.Regexp(`(?is)://[^:]*:(.*)@|password=(.*)`)

// holdsPassword reports whether a parameter's value has a password in it, or was filled into one of some operators' passwords.
func holdsPassword(value string, all []*declared) bool {
	inPassword := func(secret *ops.Secret) bool {
		return slices.ContainsFunc(password().FindAllStringSubmatch(secret.Text, -1), func(found []string) bool {
			part := found[1] + found[2]
			return value != "" && part != "" && (strings.Contains(part, value) || strings.Contains(value, part))
		})
	}
	return password().MatchString(value) || slices.ContainsFunc(all, func(d *declared) bool {
		return slices.ContainsFunc(settingsOfType[ops.Secret](d), inPassword)
	})
}
