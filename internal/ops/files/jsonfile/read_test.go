package jsonfile

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/reprise-flow/reprise/internal/files/source"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/ops/files/textreader/texttest"
	"github.com/reprise-flow/reprise/internal/testkit"
	"github.com/reprise-flow/reprise/internal/vec"
)

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const one, two = `{"id":1,"name":"Zoë","tags":["}\n{"]}`, `{"name":"B\"ob","id":2,"tags":[]}`
	const lines, array = one + "\n" + two + "\n", "[" + one + "," + two + "]"
	pretty := strings.NewReplacer(`,"`, ",\n  \"", `{"i`, "{\n  \"i", ":", " : ", "]}", "]\n}").Replace
	encoded := func(name string) setting { return func(s *readSettings) { s.Encoding = name } }
	for name, c := range map[string]struct {
		content string
		setting setting
	}{
		"lines":              {content: lines},
		"no last line end":   {content: strings.TrimSpace(lines)},
		"byte-order mark":    {content: "\uFEFF" + lines},
		"mark beats setting": {"\uFEFF" + array, encoded("latin1")},
		"Latin-1":            {strings.ReplaceAll(lines, "ë", "\xeb"), encoded("latin1")},
		"escapes":            {content: strings.NewReplacer("ë", `\u00eb`, `"id":2`, `"\u0069d":2`).Replace(lines)},
		"CRLF and blanks":    {content: "\r\n" + strings.ReplaceAll(lines, "\n", "\r\n \r\n")},
		"gzip":               {content: texttest.Packed("\uFEFF" + lines)},
		"concatenated":       {content: one + two},
		"pretty objects":     {content: pretty(lines)},
		"array":              {content: array},
		"pretty array":       {content: "[\n" + pretty(one) + ",\n" + pretty(two) + "\n]\n"},
		"packed array":       {content: texttest.Packed(array)},
		"array a page":       {content: "[" + one + "]\n[]\n[" + two + "]"},
		"wrapped":            {`{"before":[{"x":1},{"data":[2,3]}],"data":` + array + `,"after":[{"x":1},{"x":2}]}`, rows("data")},
		"wrapped twice":      {`{"a":{"n":2,"b":` + array + `}}`, rows("a", "b")},
		"wrapped pages":      {`{"data":[` + one + "]}\n{\"data\":null}\n" + `{"data":[` + two + "]}", rows("data")},
		"cut line":           {lines + `{"id":3.5,"new":"Zo` + "\xc3", skipCutOff},
		"cut array":          {texttest.Packed(array[:len(array)-1] + `,{"id":"`), skipCutOff},
		"cut at a comma":     {array[:len(array)-1] + ",", skipCutOff},
		"unclosed array":     {array[:len(array)-1], skipCutOff},
	} {
		t.Run(name, func(t *testing.T) {
			wantTable(t, holding(t, c.setting, c.content), "id int, name text, tags list<text> / 1 \"Zoë\" ['}\n{'] / 2 \"B\\\"ob\" []")
		})
	}
}

func TestRowsAndKeys(t *testing.T) {
	for _, c := range []struct {
		content, want string
		setting       setting
	}{
		{content: `{"a":1}{}{"b":true}`, want: "a int, b boolean / 1 NULL / NULL NULL / NULL true"},
		{content: `{"a":1,"A":2,"":3,"unnamed":4}`, want: "a int, A int, unnamed_ int, unnamed int / 1 2 3 4"},
		{content: `{"a":[1]}`, want: "a list<int> / [1]"},
		{content: `[{"a":[{"b":1}]}]`, want: "a list<struct(b int)> / [{'b': 1}]"},
		{`{"a":[{"b":1}]}`, "a list<struct(b int)> / [{'b': 1}]", rows()},
		{`{"a":"x","a":"y"}{"b":{"c":["p"],"c":["q"]},"a":"z","a":null}{"b":{"c":["r"]},"b":{}}`,
			`a text, b struct(c list<text>) / "y" NULL / NULL {'c': [q]} / NULL {'c': NULL}`, lastKey},
		{`{"a":"x\ud83d"}`, `a text / "x` + "\uFFFD\"", func(s *readSettings) { s.ReplaceSurrogates = true }},
		{`[1, "x", null, {"a": "\ud83d", "a": [ 2 ]}]`, `json text / "1" / "\"x\"" / NULL / "{\"a\":\"\\ud83d\",\"a\":[2]}"`, raw},
		{`{"a":1,"b":{"c":1,"c":2}}`, "a int / 1", func(s *readSettings) { s.Columns = []ops.Column{{Name: "A"}} }},
		{"[]", "a date", typed("a", "date")},
		{"", "a date", typed("a", "date")},
	} {
		t.Run(c.content, func(t *testing.T) { wantTable(t, holding(t, c.setting, c.content), c.want) })
	}
	wantTable(t, reading(t, nil, texttest.Save(t, ".jsonl", `{"a":[{"b":1}]}`)...), "a list<struct(b int)> / [{'b': 1}]")
}

func TestMalformedAndAmbiguousFiles(t *testing.T) {
	const good = "{\"a\":1}\r\n\n"
	for name, c := range map[string]struct {
		content, where, mend string
		setting              setting
	}{
		"cut line":            {good + `{"a":`, "line 3: the JSON is cut off", "skip_cut_off", nil},
		"cut array":           {"[\n{\"a\":1},\n{\"a\":2}\n", "line 3: the JSON is cut off", "skip_cut_off", nil},
		"cut above the end":   {good + "{\"a\":1,\n" + good, "line 4: this is not JSON", "starts in line 3", skipCutOff},
		"single quotes":       {good + "{'a':1}", "line 3: this is not JSON", "'a':1", nil},
		"commas at the top":   {`{"a":1},{"a":2}`, "line 1: this is not JSON", ",", nil},
		"leading comma":       {`,{"a":2}]`, "line 1: this is not JSON", "comma", nil},
		"comma first":         {`[  ,{"a":2}]`, "line 1: this is not JSON", ",", nil},
		"trailing comma":      {`[{"a":1},]`, "line 1: this is not JSON", ",", nil},
		"number and word":     {`{"a":1NaN}`, "line 1: this is not JSON", "NaN", nil},
		"no object":           {good + "null", "line 3: a row must be an object, not null", "raw: true", nil},
		"repeated key":        {good + `{"a":1,"\u0061":2}`, `line 3: an object has the key "a" twice`, "duplicate_keys: last", nil},
		"repeated below":      {good + `{"b":[{"c":1,"c":2}]}`, `line 3: an object has the key "c" twice`, "duplicate_keys: last", nil},
		"lone surrogate":      {good + `{"a":"\ud83d"}`, "line 3: a string has half", "replace_surrogates", nil},
		"Latin-1":             {good + "{\"a\":\"K\xf6ln\"}", "line 3: some bytes are not UTF-8", "encoding", nil},
		"UTF-16 without mark": {"{\x00}\x00", "line 1", "encoding", nil},
		"wrapped":             {`{"n":[{"x":1}],"hits":{"hits":[{"a":1},{"a":2}]}}`, "line 1: the file is one object", `rows: ["hits", "hits"]`, nil},
		"no such key":         {"{\"data\":[]}\n{\"error\":1}", `line 2: the object that ends here has no "data"`, "rows", rows("data")},
		"no array":            {`{"data":1}`, `line 1: "data" does not lead to an array`, "rows", rows("data")},
		"misfit":              {good + `{"a":1.5}`, `line 3: 1.5 in column "a" is not a valid int`, "types", typed("a", "int")},
		"scalar for a list":   {good, `line 1: 1 in column "a" is not a valid list<int>`, "types", typed("a", "int[]")},
		"undeclared field":    {`{"a":{"b":1,"c":2}}`, `line 1: column "a" has the key "c"`, "types", typed("a", "struct(b int)")},
	} {
		t.Run(name, func(t *testing.T) {
			s := holding(t, c.setting, c.content)
			wantRefusal(t, s, "1.json, "+c.where, c.mend)
			s.PartSize = 3
			wantRefusal(t, s, "1.json, line")
		})
	}
	wantRefusal(t, holding(t, nil, "[{}]"), "1.json has no keys")
	wantRefusal(t, holding(t, typed("b", "int"), good), `@20 unknown column "b"`)
}

// A survey does not look into objects with so many keys, nor at any that follow them.
func TestRepeatedKeyInADeclaredStruct(t *testing.T) {
	var fields, members []string
	for i := range 1001 {
		fields, members = append(fields, fmt.Sprintf("k%d int", i)), append(members, fmt.Sprintf(`"k%d":0`, i))
	}
	content := `{"a":{` + strings.Join(members, ",") + "}}\n" + `{"a":{"k0":1,"k0":2}}`
	s := holding(t, typed("a", "struct("+strings.Join(fields, ",")+")"), content)
	wantRefusal(t, s, `1.json, line 2: an object has the key "k0" twice`, "duplicate_keys: last")
	lastKey(s)
	got, err := read(t, s, 1, 8192)
	if texttest.Must(t, err); !strings.Contains(got.String(), "/ {'k0': 2, 'k1': NULL") {
		t.Errorf("got %.200s", got)
	}
}

func TestSeveralFiles(t *testing.T) {
	wantTable(t, holding(t, nil, `{"a":1,"s":{"x":1}}`, "", `[{"s":{"y":"p"},"A":2.5}]`, texttest.Packed(`{"c":true}`)),
		"a double, s struct(x int, y text), c boolean / 1.0 {'x': 1, 'y': NULL} NULL / 2.5 {'x': NULL, 'y': p} NULL / NULL NULL true")
	wantRefusal(t, holding(t, nil, "{", "{}", "\n}"), "1.json, line 1", "3.json, line 2")
}

func TestLargeFilesAreReadInParts(t *testing.T) {
	const count = 3000
	objects := make([]string, count)
	for i := range objects {
		objects[i] = fmt.Sprintf(`{"i":%d,"note":"\\\"},\n{%s"}`, i, strings.Repeat("x", 1500))
	}
	objects[count-1] = fmt.Sprintf(`{"late":0.5,"i":%d}`, count-1)
	for _, content := range []string{strings.Join(objects, "\n"), "[" + strings.Join(objects, ",") + "]"} {
		step, err := bind(t, holding(t, nil, content), testkit.Memory{})
		if texttest.Must(t, err); step.MaxWorkers != 2 || !step.Outputs[0].Costly {
			t.Fatalf("got %d parts and %+v", step.MaxWorkers, step.Outputs)
		}
		batches, err := texttest.Run(t, step, 2, 1000, vec.Columns{true, false, true})
		texttest.Must(t, err)
		got := testkit.Rows(batches...)
		for i, row := range got {
			if !strings.HasPrefix(row, fmt.Sprint(i)) || strings.HasSuffix(row, "0.5|") != (i == count-1) {
				t.Fatalf("row %d is %s", i, row)
			}
		}
		if len(got) != count {
			t.Errorf("got %d rows", len(got))
		}
	}
}

func TestValuesFarApart(t *testing.T) {
	for _, size := range []int{1<<16 - 20, 1<<16 - 7, 1<<16 - 6, 3 << 16} {
		row := `{"a":"` + strings.Repeat("x", size) + `","b":1}`
		only := func(s *readSettings) { s.Columns = []ops.Column{{Name: "b"}} }
		wantTable(t, holding(t, only, row+strings.Repeat(" ", size)+row+`{"b":2}`), "b int / 1 / 1 / 2")
	}
}

func TestSurveyIsRemembered(t *testing.T) {
	const content = `{"a":[{"b":1e30}],"c":"2026-01-02"}{"a":[]}`
	m := testkit.Memory{}
	first, err := bind(t, holding(t, nil, content), m)
	texttest.Must(t, err)
	gone := holding(t, nil, content)
	texttest.Must(t, os.Remove(gone.Path.List[0].Path))
	again, err := bind(t, gone, m)
	if texttest.Must(t, err); fmt.Sprint(again.Outputs) != fmt.Sprint(first.Outputs) {
		t.Errorf("recalled %v, want %v", again.Outputs, first.Outputs)
	}
	for key := range m {
		m[key] = []byte(`{"Shape":{"t":2,"f":[null]}}`)
	}
	if _, err := bind(t, gone, m); !errors.Is(err, source.ErrChanged) {
		t.Errorf("a damaged survey gave %v", err)
	}
}
