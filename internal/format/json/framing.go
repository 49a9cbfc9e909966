package json

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/reprise-flow/reprise/internal/format/jsonscan"
	"github.com/reprise-flow/reprise/internal/format/textfile"
)

// Text is cut only before a bracket at the top level, or before a comma in the array of rows. So a chunk's first byte
// tells where it lies.

const spaces = " \t\r\n"

func (o *Options) framing() textfile.Framing {
	return textfile.Framing{
		LastRowEnd: o.lastRowEnd, PartSize: o.PartSize,
		Advice: "is a bracket or a quote never closed? If an object wraps the rows, set `rows` to the key that holds them",
	}
}

func startsInArray(data []byte) bool { return len(data) > 0 && data[0] == ',' }

func (o *Options) lastRowEnd(data []byte) int {
	if end := lastLineStart(data); end > 0 {
		return end
	}
	// way counts the open brackets that lead to the rows.
	var depth, way, end int
	var key []byte
	arrayDepth := len(o.Rows) + 1
	if startsInArray(data) {
		depth, way = arrayDepth, arrayDepth
	}
	for at := 0; at < len(data); at++ {
		switch data[at] {
		case '"':
			key = data[at:jsonscan.StringEnd(data, at)]
			at += len(key) - 1
		case '{', '[':
			if depth == 0 {
				end = at
			}
			if way == depth && o.leadsOn(depth, key, data[at]) {
				way++
			}
			depth++
		case '}', ']':
			depth = max(0, depth-1)
			way = min(way, depth)
		case ',':
			if depth == arrayDepth && way == arrayDepth {
				end = at
			}
		}
	}
	return end
}

// leadsOn reports whether a bracket, inside so many others that do, is the next step to the rows.
func (o *Options) leadsOn(depth int, quotedKey []byte, bracket byte) bool {
	if depth > len(o.Rows) || (bracket == '[') != (depth == len(o.Rows)) {
		return false
	}
	if depth == 0 {
		return true
	}
	key, _ := jsontext.AppendUnquote(nil, quotedKey)
	return string(key) == o.Rows[depth-1]
}

// lastLineStart is the fast path for JSON Lines. Only at the top level can a line break alone lie between two objects.
func lastLineStart(data []byte) int {
	if startsInArray(data) {
		return 0
	}
	at := bytes.LastIndex(data, []byte("\n{"))
	if at < 0 || !bytes.HasSuffix(bytes.TrimRight(data[:at], spaces), []byte{'}'}) {
		return 0
	}
	return at + 1
}
