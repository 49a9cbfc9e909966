// Package weburl tells http(s):// URLs from other paths, and keeps their passwords and signatures out of what is shown or saved.
// It sends no request, and its errors quote no secret.
package weburl

import (
	"errors"
	"fmt"
	"net/url"
	"strings"
)

// Is reports whether a path is an http:// or https:// URL.
func Is(path string) bool {
	begins := func(prefix string) bool {
		return len(path) >= len(prefix) && strings.EqualFold(path[:len(prefix)], prefix)
	}
	return begins("http://") || begins("https://")
}

// Parse checks a URL, and returns it as it is requested.
func Parse(text string) (*url.URL, error) {
	if strings.Contains(text, Hidden) {
		return nil, errors.New("a run keeps no password or signature of a URL, so give the parameter again with `reprise run --set`")
	}
	u, err := url.Parse(strings.ReplaceAll(text, " ", "%20"))
	if err != nil { // The library's message quotes the URL.
		return nil, errors.New("the URL is malformed; write % as %25, and in a password write / as %2F, ? as %3F and # as %23")
	}
	if u.Hostname() == "" {
		return nil, fmt.Errorf("the URL has no host, as in %s://example.com/sales.csv", u.Scheme)
	}
	u.Fragment = ""
	return u, nil
}

// Name returns a URL without its user, password, query and fragment. That is what may be shown, and its ending tells the file's
// format. Any other path stays as it is.
func Name(path string) string {
	if !Is(path) {
		return path
	}
	p := split(path)
	return p.scheme + p.place
}

// parts are those of a URL as it is written, each with its punctuation. Joined, they are the URL again.
type parts struct{ scheme, user, place, query string }

// split takes apart a text that has ://, even if it is no valid URL.
func split(text string) (p parts) {
	start := strings.Index(text, "://") + len("://")
	p.scheme, p.place = text[:start], text[start:]
	authority := p.place[:strings.IndexAny(p.place+"/", "/?#")]
	if _, err := url.Parse("//" + authority); err != nil && !strings.Contains(authority, "@") {
		authority = p.place // What looks like a bad port is the start of a password that holds one of those.
	}
	afterUser := strings.LastIndexByte(authority, '@') + 1
	p.user, p.place = p.place[:afterUser], p.place[afterUser:]
	if at := strings.IndexAny(p.place, "?#"); at >= 0 {
		p.place, p.query = p.place[:at], p.place[at:]
	}
	return p
}
