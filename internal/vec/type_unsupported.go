package vec

import (
	"strings"

	"github.com/reprise-flow/reprise/internal/suggest"
)

var unsupportedTypes = suggest.Unsupported{
	{Names: "timetz time_ns", Advice: "use time, which has microseconds and no zone"},
	{Names: "duration timedelta", Advice: "use interval"},
	{Names: "uuid guid enum category categorical clob xml inet", Advice: "use text"},
	{Names: "json jsonb variant", Advice: "use text, which the JSON functions read"},
	{Names: "uint8 uint16 uint32 utinyint usmallint uinteger serial bigserial", Advice: "use int"},
	{Names: "hugeint uhugeint int128 uint128 ubigint uint64 bignum varint", Advice: "use decimal(38,0)"},
	{Names: "number money", Advice: "use decimal(p,s)"},
	{Names: "float16 float32", Advice: "use double"},
	{Names: "timestamp_s timestamp_ms timestamp_ns datetime2", Advice: "use timestamp, which has microseconds"},
	{Names: "array", Advice: "use a list, as in list<int>"},
	{Names: "map", Advice: "use a list of structs, as in list<struct(key text, value int)>"},
	{Names: "row record union", Advice: "use a struct, as in struct(id int, tag text)"},
	{Names: "bit bitstring geometry geography", Advice: "use bytes or text"},
}

// UnsupportedType returns an error if some text begins with the name of a type of SQL that has no counterpart here.
func UnsupportedType(text string) error {
	words := strings.FieldsFunc(text, func(c rune) bool { return strings.ContainsRune(" (<[", c) })
	if len(words) == 0 {
		return nil
	}
	return unsupportedTypes.Find("type", words[0])
}
