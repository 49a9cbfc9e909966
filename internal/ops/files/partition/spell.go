package partition

import (
	"fmt"
	"strings"

	"github.com/reprise-flow/reprise/internal/vec"
)

// maxNameBytes is the longest name that common file systems take for a folder.
const maxNameBytes = 255

// Speller names the folders that rows belong in, so that Find gives their values back.
type Speller struct {
	columns []string
	// prefixes has "key=" for each column.
	prefixes [][]byte
	text     []byte
}

// NewSpeller returns a speller for the values of some columns, of which the first gives the outermost folder.
func NewSpeller(columns []string) *Speller {
	s := &Speller{columns: columns}
	for _, name := range columns {
		hidden := strings.HasPrefix(name, ".") || strings.HasPrefix(name, "_") // readers pass over such folders
		s.prefixes = append(s.prefixes, append(appendEscaped(nil, []byte(name), hidden, plainInKey), '='))
	}
	return s
}

// Append appends a row's folders, as in year=2026/city=Oslo. It fails for a value that no name would give back.
func (s *Speller) Append(path []byte, cols []*vec.Vector, row int) ([]byte, error) {
	for i, col := range cols {
		if i > 0 {
			path = append(path, '/')
		}
		start := len(path)
		path = append(path, s.prefixes[i]...)
		if col.IsNull(row) {
			path = append(path, hiveNull...)
			continue
		}
		s.text = col.Format(s.text[:0], row)
		if string(s.text) == hiveNull {
			return nil, fmt.Errorf("column %q holds the text %s, which in a folder's name stands for null; replace it", s.columns[i], hiveNull)
		}
		// DuckDB takes a plain NULL, in any case, for null.
		path = appendEscaped(path, s.text, len(s.text) == len("null") && strings.EqualFold(string(s.text), "null"), plainInValue)
		if size := len(path) - start; size > maxNameBytes {
			return nil, fmt.Errorf("column %q holds %.40q…, whose folder's name would take %d bytes, and the limit is %d; partition by a shorter value",
				s.columns[i], s.text, size, maxNameBytes)
		}
	}
	return path, nil
}

func plainInValue(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || c == '-' || c == '_' || c == '~' || c == '.'
}

// plainInKey allows more than plainInValue, since DuckDB does not decode a key.
func plainInKey(c byte) bool { return c >= ' ' && !strings.ContainsRune(`/\=%:*?"<>|[]{}`, rune(c)) }

// appendEscaped percent-encodes the bytes that are not plain, and with first also the first one. It encodes a final dot too,
// which Windows would drop.
func appendEscaped(dst, text []byte, first bool, plain func(byte) bool) []byte {
	const hex = "0123456789ABCDEF"
	for i, c := range text {
		if plain(c) && (i > 0 || !first) && (c != '.' || i < len(text)-1) {
			dst = append(dst, c)
		} else {
			dst = append(dst, '%', hex[c>>4], hex[c&15])
		}
	}
	return dst
}
