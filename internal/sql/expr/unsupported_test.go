package expr

import (
	"strings"
	"testing"
)

func TestAMissingFeatureIsNotATypo(t *testing.T) {
	s, b := oneRow()
	eachCase(`
		entropy(f) => the function "entropy" is not supported
		NVL(n, 0) => the function "nvl" is not supported; use coalesce
		asinh(f) => the function "asinh" is not supported
		i = any([1, 2]) => the function "any" is not supported
		extract(nanosecond from ts) => the date part "nanosecond" is not supported
		current_time => the keyword "current_time" is not supported
		cast(x as time with time zone) => the type "timetz" is not supported; use time
		timetz '10:30+01' => the type "timetz" is not supported
		x::uuid[] => the type "uuid" is not supported; use text
		x::map(text, int) => the type "map" is not supported
		x::timestamp(3) => a size for timestamp is not supported
		i in (select k from t) => a query is not supported
		i > (select a, b from t) => a query is not supported
		exists (select * from t) => a query is not supported
		select i from t => a query is not supported
		i + 1 as j => AS is not supported
		x collate nocase => COLLATE is not supported
		x glob 'a*' => this way of matching is not supported
		x ~* 'a' => this way of matching is not supported
		n is unknown => this test is not supported
		b is not unknown => this test is not supported
		i div 2 => DIV and MOD are not supported
		b xor b => XOR is not supported
		i << 2 => bitwise operators are not supported
		i & 1 => bitwise operators are not supported
		~i => bitwise operators are not supported
		[1] @> [1] => operators with @ are not supported
		i between symmetric 1 and 2 => BETWEEN SYMMETRIC is not supported
		round(f, digits := 1) => named arguments are not supported
		sum(*) => * is not supported
		rank() over w => named windows are not supported
		array[1, 2] => ARRAY[…] is not supported
		map {'a': 1} => maps are not supported
		e'a' => a letter before a text literal is not supported
		0xFF => hexadecimal and binary numbers are not supported
		x[1:3:2] => a step in a slice is not supported
		(i, z) in ((1, 2)) => rows such as (a, b) are not supported
		overlay(x placing 'a' from 1) => OVERLAY is not supported`, func(input, want string) {
		_, err := evaluate(input, s, b)
		if wantError(t, input, err, want); err != nil && strings.Contains(err.Error(), "unknown") {
			t.Errorf("%s: %v", input, err)
		}
	})
	checkCases(t, s, b, `
		sqr(f) => error: did you mean "sqrt"?
		x::txt => error: did you mean "text"?
		i * * 2 => error: expected a value`)
}

func TestNoFunctionIsListedAsUnsupported(t *testing.T) {
	listed := map[string]bool{}
	for _, group := range unsupportedFunctions {
		for name := range strings.FieldsSeq(group.Names) {
			_, scalar := functions[name]
			_, aggregate := aggregates[name]
			_, window := windowFunctions[name]
			_, takesLambda := lambdaFunctions[name]
			if scalar || aggregate || window || takesLambda || hasOwnSyntax(name) || listed[name] {
				t.Errorf("%s exists, or is listed twice", name)
			}
			listed[name] = true
		}
	}
}
