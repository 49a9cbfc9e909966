package display

import (
	"bytes"
	"encoding/json"
	"io"
	"math"
	"time"

	"github.com/reprise-flow/reprise/internal/vec"
)

func newJSON(w io.Writer, schema vec.Schema) (vec.Writer, error) {
	q := newQuoter()
	names := make([][]byte, len(schema))
	for i, f := range schema {
		names[i] = append(q.append(nil, f.Name), ':')
	}
	return vec.NewTextWriter(w, func(dst []byte, b *vec.Batch) []byte {
		for row := range b.Rows {
			separator := byte('{')
			for i, col := range b.Cols {
				dst, separator = q.appendValue(append(append(dst, separator), names[i]...), col, row), ','
			}
			dst = append(dst, "}\n"...)
		}
		return dst
	}), nil
}

// quoter writes JSON strings without escaping them for HTML.
type quoter struct {
	buffer  *bytes.Buffer
	encoder *json.Encoder
}

func newQuoter() quoter {
	q := quoter{buffer: &bytes.Buffer{}}
	q.encoder = json.NewEncoder(q.buffer)
	q.encoder.SetEscapeHTML(false)
	return q
}

func (q quoter) append(dst []byte, text string) []byte {
	q.buffer.Reset()
	_ = q.encoder.Encode(text) // a string into a buffer cannot fail
	return append(dst, bytes.TrimSuffix(q.buffer.Bytes(), []byte{'\n'})...)
}

func (q quoter) appendValue(dst []byte, v *vec.Vector, row int) []byte {
	const iso = "2006-01-02T15:04:05.999999"
	switch {
	case v.IsNull(row):
		return append(dst, "null"...)
	case v.Type == vec.Timestamp:
		return q.append(dst, time.UnixMicro(v.Ints[row]).UTC().Format(iso))
	case v.Type == vec.TimestampTZ:
		return q.append(dst, time.UnixMicro(v.Ints[row]).UTC().Format(iso)+"Z")
	case v.Type == vec.Double && (math.IsNaN(v.Floats[row]) || math.IsInf(v.Floats[row], 0)): // JSON has no such numbers
	case v.Type == vec.Boolean || v.Type.Numeric():
		return v.Format(dst, row)
	}
	return q.append(dst, v.String(row))
}
