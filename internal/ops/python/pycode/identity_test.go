package pycode

import (
	"path/filepath"
	"strings"
	"testing"
)

func identityOf(files ...string) string {
	return Gather(filepath.FromSlash("/project"), "main.py", "", func(path string) ([]byte, bool) {
		for i, name := range []string{"main.py", "helper.py"}[:len(files)] {
			if filepath.Base(path) == name {
				return []byte(files[i]), true
			}
		}
		return nil, false
	}).Identity()
}

func TestLayoutIsNotInTheIdentity(t *testing.T) {
	for _, alike := range [][]string{
		{"x = 1\n", "x=1", "#!/bin/python\n\n\nx  =\t1  # one\n  # more\n\f\n", "\ufeffx = 1\r\n", "x = \\\n  1", "x = (\n1 # one\n)", "x = 1;"},
		{"x = 'é'", "# coding: latin-1\nx = '\xe9'", "\n# -*- coding: UTF_8 -*-\nx = \"\\xe9\"", `x = '\u00E9'`, `x = '''é'''`, `x = '' "é"`},
		{"if a:\n  b\n  c\nd", "if a:\n\tb\n\n\tc\nd", "if (a): b; c\nd"},
		{"f(a, [b], {c: d}, e=g if h else i)", "f(\n a,\n [b,],\n {c: (d),},\n e=(g if h else i),\n)"},
		{`'a"b\'c'`, `"a\"b'c"`},
		{"'''a\nb'''", "'''a\r\nb'''", `'a\nb'`},
		{"0xff, 1.0, 0.5, 1e5, 2.0j", "0XFF, 1., .5, 1E+5, 2.J"},
		{`f'{a+b!r:>{w}} {c["d"]}'`, `F"{a + b!r:>{ w }} {c['d']}"`},
		{`f"{a["#"]}" + b`, `f"{a["#"]}"+b # "`},
		{"from a import b, c as d", "from a import (\n b,\n c as d,\n)"},
		{"for a, b in c: return a, b", "for (a, b) in (c):\n return (\n a,\n b,\n)"},
		{"with a as b, c: assert d, e", "with (a as b, c,):\n assert (d), (e)"},
		{"class A: ...", "class A():\n ..."},
	} {
		for _, code := range alike[1:] {
			if identityOf(code) != identityOf(alike[0]) {
				t.Errorf("%q is not the same as %q", code, alike[0])
			}
		}
	}
}

// Each of these behaves in its own way, if only by being refused by some version of Python.
func TestProgramsThatDifferHaveTheirOwnIdentity(t *testing.T) {
	seen := map[string]string{}
	for _, code := range []string{
		`"""a"""`, `"""a """`, `b"a"`, `f"a"`, `b "a"`, `"#a"`, `"#b"`, `"\n"`, `r"\n"`, `"\1" "2"`, `"\12 "`, `b"\u0041"`, `b"A"`, `b"é"`, `b"\xc3\xa9"`,
		`"\N{DASH}"`, `"\\N{DASH}"`, `'\''`, `r'\''`, `"a" b"b"`, `"ab"`,
		`f"{a=}"`, `f"{a =}"`, `f"{a= }"`, `f"{a+b=:3}"`, `f"{a + b=:3}"`, `f"{'a'=}"`, `f'{"a"=}'`, `t"{a+b}"`, `t"{a + b}"`,
		`f"{a:3}"`, `f"{a: 3}"`, `f"{a!r}"`, `f"{a!r }"`, `f"{{a}}"`, `f"{ {a} }"`, `f"{a['b']}"`, `f"{a["b"]}"`, `f"{a["#b"]}"`, `f"{a["#c"]}"`,
		`f"{a}"`, "f\"{a\n}\"", `f"{f'{a=}'}"`, `f"{f'{a =}'}"`, `f"\{a=}"`, `f"\{a =}"`, `f"{a:{b=}}"`, `f"{a:{b =}}"`, `f"{a:#x} 1"`, `f"{a:#x} 2"`,
		"(a)", "(a,)", "a[b]", "a[b,]", "'a'[b]", "'a'[b,]", "a[lambda b, c: d]", "a[lambda b, c: d,]", "f()", "f(,)", "f(a)", "f((a,))", "f(a,,)",
		"f(a for a in b)", "f(a for a in b,)", "f(a, b)", "f((a, b))", "f(k=(a, b))", "f(k=a, b)", "def f(a): b", "def f((a)): b",
		"match (a):\n case b: c", "match (a,):\n case b: c", "match (a):\n case (b,): c", "not (a,)", "not (a)",
		"a = b = c", "a = (b = c)", "a = (b := c)", "a = b := c", "a = ()", "a =", "a = (b + c) * d", "a = b + c * d", "assert a, b", "assert (a, b)",
		"if a in (b or c): d", "if a in b or c: d", "if (a, b): c", "if a, b: c", "from a import *", "from a import (*)", "from a import b,", "from a import b",
		"if a:\n b\n c", "if a:\n b\nc", "if a:\n b\n  c", "if a:\n\tb\n        c", "if a:\n  b\n c", "if a: b\n c", " if a: b", "if a: if b: c", "if a:\n if b: c",
		"a\nb", "a b", "ab", "a;;b", "a \\\n", "a", "a ** b", "a * * b", "1 .real", "1.real", "1", "1.", "01", "a\u00a0", "a\rb #", "a #\rb",
		"# coding: cp1251\n'\xe9'", "# coding: latin-1\n'\xe9'", "# coding: latin-1\n'é'", "'\xe9'", "# coding: nonsense\na", "# coding: ascii\na # é", "a # \xe9", "a # \x00",
		"f.f_lineno", "\nf.f_lineno", strings.Repeat("(", 1e5), strings.Repeat(`f"{a:{`, 1e5), `f"` + strings.Repeat(`{a:`, 1e5),
	} {
		if other, found := seen[identityOf(code)]; found {
			t.Errorf("%.80q is the same as %.80q", code, other)
		}
		seen[identityOf(code)] = code
	}
}

func TestAHelperThatAsksForLinesKeepsItsCallersLayout(t *testing.T) {
	for helper, want := range map[string]bool{"a = 1": true, "a = sys._getframe(1).f_lineno": false} {
		if same := identityOf("import helper", helper) == identityOf("\nimport helper", helper); same != want {
			t.Errorf("with %q, a blank line keeps the identity: %v", helper, same)
		}
	}
}
