package weburl

import (
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/reprise-flow/reprise/internal/lazy"
)

// Hidden stands in a parameter's value for what is left out. Parse refuses it, so such a value is never requested.
const Hidden = "<hidden>"

var (
	// inText matches a URL in a message or a line of SQL, where one with a quote before it may hold spaces.
	inText = lazy.Regexp(`(?i)'https?://[^'\n]+|https?://[^\s'"]+`)
	// secretName matches the names in a query whose values grant access.
	secretName = lazy.Regexp(`(?i)sig|token|key|secret|pass|pwd|auth|credential|jwt|hmac|session|^(code|sas)$`)
	// signingName matches the names that signing adds besides, on Amazon S3, CloudFront, Google Cloud Storage and Azure.
	signingName = lazy.Regexp(`(?i)^(x-amz-.*|x-goog-.*|expires|policy|s[et]|sk[et])$`)
)

// Mask puts a * for each character of the user, password and query of every URL in a text. So all else keeps its column.
func Mask(text string) string {
	if !strings.Contains(text, "://") {
		return text
	}
	stars := func(part string) string { return strings.Repeat("*", utf8.RuneCountInString(part)) }
	return inText().ReplaceAllStringFunc(text, func(found string) string {
		p := split(found)
		if p.user != "" {
			p.user = stars(p.user[:len(p.user)-1]) + "@"
		}
		if p.query != "" {
			p.query = p.query[:1] + stars(p.query[1:])
		}
		return p.scheme + p.user + p.place + p.query
	})
}

// Conceal returns a parameter's value as a report may keep it, given the paths that the workflow reads. The value may be a URL or
// a list of them, or have been filled into one.
func Conceal(value string, paths []string) string {
	secrets := secretsOf(value)
	for _, path := range slices.Concat(paths, inText().FindAllString(value, -1)) {
		secrets = append(secrets, secretsOf(strings.TrimPrefix(path, "'"))...)
	}
	if !slices.ContainsFunc(secrets, func(secret string) bool { return strings.Contains(value, secret) }) {
		return value
	}
	if Is(value) {
		return Name(value) + "?" + Hidden
	}
	return Hidden
}

// secretsOf returns the password of a URL and the values in its query that grant access, as they are written.
func secretsOf(path string) (secrets []string) {
	if !Is(path) {
		return nil
	}
	p := split(path)
	user, password, _ := strings.Cut(strings.TrimSuffix(p.user, "@"), ":")
	if password == "" {
		password = user // a token
	}
	secrets = append(secrets, password)
	for pair := range strings.SplitSeq(strings.TrimPrefix(p.query, "?"), "&") {
		if name, value, _ := strings.Cut(pair, "="); secretName().MatchString(name) {
			secrets = append(secrets, value)
		}
	}
	return slices.DeleteFunc(secrets, func(secret string) bool { return secret == "" })
}

// Unsigned returns what stays of a URL when it is signed again. A server that redirects to its storage signs anew each time.
func Unsigned(u *url.URL) string {
	pairs := slices.DeleteFunc(strings.Split(u.RawQuery, "&"), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return signingName().MatchString(name) || secretName().MatchString(name) && !strings.EqualFold(name, "key") // which may name the file
	})
	return Name(u.String()) + "?" + strings.Join(pairs, "&")
}
