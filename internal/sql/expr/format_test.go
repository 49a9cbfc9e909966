package expr

import "testing"

// DuckDB gives the same texts. The agreement tests try many more values.
func TestFormat(t *testing.T) {
	s, b := oneRow()
	checkCases(t, s, b, `
		format('{} {} {} {} {}', s, f, b, dt, [i]) => 1.5 2.5 true 2024-01-31 [7]
		format('{1}{0} {{}}', i, x) => Été7 {}
		format('|{:4}|{:4}|{:*^6}|{:.2}|', i, x, x, x) => |   7|Été |*Été**|Ét|
		format('{:+04d} {:X} {:,} {:,.1f}', i, -255, 1234567, -1234.56) => +007 -FF 1,234,567 -1,234.6
		format('{}', i, n) => NULL
		format('{} {}', i) => error: there is no value for {}
		format('{} {0}', i) => error: number all
		format('a}') => error: a brace itself
		format('{:.2f}', i) => error: {:.2f} is not supported for int
		format('{:.2}', b) => error: {:.2} is not supported for boolean
		format('{:g}', f) => error: {:g} is not supported for double`)
}
