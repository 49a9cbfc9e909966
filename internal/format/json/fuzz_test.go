package json

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/reprise-flow/reprise/internal/format/textfile"
	"github.com/reprise-flow/reprise/internal/format/textfile/textfiletest"
	"github.com/reprise-flow/reprise/internal/vec"
)

// eachBatch fails the test on any error, since a file that was examined must be readable with its inferred types.
func eachBatch(t testing.TB, data []byte, s *Survey, o *Options, use func(vec.Schema, *vec.Batch)) {
	var schema vec.Schema
	var outputs []Output
	for i, f := range s.Shape.Fields {
		reading, _ := Infer(vec.Field{Name: f.Key}, []Sighting{{Shape: f}}, true)
		schema, outputs = append(schema, reading.Field), append(outputs, Output{reading, i})
	}
	for part, text := range textfiletest.Parts(t, data, s.Division) {
		r := NewReader(text, s, part, o, outputs, 8192)
		var err error
		for b := new(vec.Batch); err == nil && b != nil; {
			if b, err = r.Next(); b != nil {
				use(schema, b)
			}
		}
		if err != nil {
			t.Fatal(err)
		}
		r.Close()
	}
}

// rewrite reads a file and writes it as JSON Lines.
func rewrite(t *testing.T, data []byte, o Options) (lines []byte, err error) {
	s, err := Examine(textfile.Source{Reader: bytes.NewReader(data)}, &o)
	if err != nil {
		return nil, err
	}
	eachBatch(t, data, s, &o, func(schema vec.Schema, b *vec.Batch) {
		for row := range b.Rows {
			line := newEncoder(schema).appendObject(nil, b.Cols, row)
			if lines = fmt.Appendf(lines, "%s\n", line); !json.Valid(line) {
				t.Fatalf("wrote %q", line)
			}
		}
	})
	return lines, nil
}

func FuzzPartsNeverChangeTheRows(f *testing.F) {
	for flags, seed := range []string{
		"{\"a\":1,\"b\":[{\"c\":\"}\\n{\"}]}\n{\"a\":NaN,\"a\":2.5e3}\r\n{\"b\":[null,{}]}",
		`{"m":[1,2],"d":[{"a":"2026-01-02"},{"a":"2026-01-02T03:04Z"}],"e":{"d":[]}} {"d":null}`,
		`[1,"\ud83d",[{}],-Infinity]`, `{"d":[1,{"a":2}]}`, `[{"a":12345678901234567890},{"a":0.5,"b":true},{"a":"`, `{"d":[{},`, `[,{}]`,
	} {
		f.Add([]byte(seed), uint8(3), uint8(flags))
	}
	f.Fuzz(func(t *testing.T, data []byte, partSize, flags uint8) {
		o := Options{Raw: flags&2 != 0, SkipCutOff: flags&4 != 0, ReplaceSurrogates: flags&8 != 0, PartSize: 3*len(data) + 1}
		if flags&1 != 0 {
			o.Rows = []string{"d"}
		}
		whole, wholeErr := rewrite(t, data, o)
		if o.Raw && o.Rows == nil && wholeErr != nil && json.Valid(data) && utf8.Valid(data) {
			t.Fatalf("valid JSON gave %v", wholeErr)
		}
		o.PartSize = int(partSize) + 1
		cut, cutErr := rewrite(t, data, o)
		if (wholeErr == nil) != (cutErr == nil) || !bytes.Equal(whole, cut) {
			t.Fatalf("whole: %q, %v\n  cut: %q, %v", whole, wholeErr, cut, cutErr)
		}
	})
}

func TestPlainNumbersAgreeWithTheSlowPath(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		number := strconv.FormatInt(int64(r.Uint64())>>r.IntN(64), 10)
		switch r.IntN(3) {
		case 0:
			number = strconv.FormatFloat(r.NormFloat64()*math.Pow(10, float64(r.IntN(12)-3)), 'f', r.IntN(20)-1, 64)
		case 1:
			number += "." + strconv.Itoa(r.IntN(1000))
		}
		var fast, slow tree
		fast.root, slow.root = &Shape{}, &Shape{}
		fast.observe(newCursor(textfile.Chunk{Data: []byte(number + "}")}, &Options{}), fast.root, 0)
		if slow.root.addNumber([]byte(number)); !reflect.DeepEqual(fast.root, slow.root) {
			t.Fatalf("%s has the shape %+v, want %+v", number, fast.root, slow.root)
		}
	}
}

// Each row's keys are guessed from the rows above, so these differ from those in small ways.
func TestGuessedKeysAreChecked(t *testing.T) {
	keys := []string{"", "a", "b", "long key, 1", "long key, 2", "a very long key 1 with a middle", "a very long key 2 with a middle"}
	r := rand.New(rand.NewPCG(3, 4))
	var data []byte
	var want []map[string]any
	for row := range 3000 {
		values := map[string]any{}
		var members []string
		for i, key := range keys {
			values[key] = nil
			if row == 0 || r.IntN(3) > 0 {
				values[key] = float64(row*10 + i)
				members = append(members, fmt.Sprintf("%q:%s%d", key, "  "[r.IntN(3):], row*10+i))
			}
		}
		data = fmt.Appendf(data, "{%s}\n", strings.Join(members, ", "[:1+r.IntN(2)]))
		want = append(want, values)
	}
	lines, err := rewrite(t, data, Options{})
	var got []map[string]any
	if err == nil {
		err = json.Unmarshal(fmt.Appendf(nil, "[%s]", bytes.Join(bytes.Split(bytes.TrimSpace(lines), []byte{'\n'}), []byte{','})), &got)
	}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("got %.300s, %v", lines, err)
	}
}
