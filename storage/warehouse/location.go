package warehouse

import (
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"path"
	"strings"
	"time"

	"github.com/reprise-flow/reprise/internal/lazy"
)

// This file holds the layout of a warehouse. A result's location is WORKFLOW/KEY/RUN, relative to the root.

const (
	// unkeyed stands in place of a key for results that no later run may reuse.
	unkeyed = "unkeyed"
	idTime  = "20060102-150405-"
	// idPattern matches what NewID returns, and captures its time.
	idPattern = `(\d{8}-\d{6}-)[a-z2-7]{8}`
)

// NewID returns a random id that begins with a time. Each run has one, and the last part of each of its locations
// begins with that.
func NewID(at time.Time) string { return at.UTC().Format(idTime) + strings.ToLower(rand.Text()[:8]) }

// VariantMark separates a key from the number of one of its variants, which all share its home.
const VariantMark = "+"

// PlainKey returns the key of which a key is a variant, or else that key itself.
func PlainKey(key string) string {
	plain, _, _ := strings.Cut(key, VariantMark)
	return plain
}

var unsafeInName = lazy.Regexp(`[^a-z0-9_-]+`)

// Home returns the folder that holds the results of a workflow's port key, or its unkeyed results if key is "". A
// result's location is a folder directly inside. A workflow's name that is not safe as a folder's name is simplified,
// and gets a hash that keeps it apart from others.
func Home(workflow, key string) string {
	const longest = 64
	folder := unsafeInName().ReplaceAllString(strings.ToLower(workflow), "_")
	if folder != workflow || folder == "" || len(folder) > longest {
		sum := sha256.Sum256([]byte(workflow))
		folder = fmt.Sprintf("%.*s~%x", longest, folder, sum[:6])
	}
	if key = PlainKey(key); key == "" {
		key = unkeyed
	}
	return folder + "/" + key
}

const (
	workflowFolder = `[a-z0-9_~-]+`
	keyFolder      = `([0-9a-f]{64}|` + unkeyed + `)`
)

var (
	validLocation = lazy.Regexp(`^` + workflowFolder + `/` + keyFolder + `/[a-z0-9][a-z0-9.-]*$`)
	// resultFile matches the name of each file that may be in a location. Nothing else is ever deleted there.
	resultFile = lazy.Regexp(`^(part-\d{3,}\.arrow|` + packPrefix + `\d{3,}\.bin|(manifest\.json|` + callsPattern + `)(\.draft)?|\.gitignore)$`)
)

// IsLocation reports whether a path has the form of a result's location.
func IsLocation(location string) bool { return validLocation().MatchString(location) }

// Reusable reports whether a later run could match the result at a location.
func Reusable(location string) bool { return KeyAt(location) != unkeyed }

// KeyAt returns the key whose home a location is in.
func KeyAt(location string) string { return path.Base(path.Dir(location)) }
