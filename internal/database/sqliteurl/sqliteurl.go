// Package sqliteurl names SQLite files for the driver.
package sqliteurl

import (
	"net/url"
	"path/filepath"
	"strings"
)

// Of returns the URL of the file at an absolute path. The path is escaped, so a "?" in it starts no options.
func Of(abs string, options url.Values) string {
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(abs), "/"), RawQuery: options.Encode()}
	return address.String()
}
