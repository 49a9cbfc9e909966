package agree

import (
	_ "embed"
	"strings"

	"github.com/reprise-flow/reprise/internal/vec"
)

//go:embed testdata/forms.txt
var formsFile string

var shorthands = strings.NewReplacer(
	"NUMBER", "«bigint¦double¦decimal(4,1)¦decimal(9,0)¦decimal(18,3)¦decimal(19,19)¦decimal(38,0)¦decimal(38,10)»",
	"TIME", "«date¦timestamp¦timestamptz»",
	"CAST", "«cast¦try_cast»",
	"COMPARE", "«=¦==¦<>¦!=¦<¦<=¦>¦>=»",
	"UNIT", "«year¦quarter¦month¦week¦day¦hour¦minute¦second¦millisecond¦microsecond»",
	"PART", "«millennium¦century¦decade¦year¦quarter¦month¦week¦yearweek¦isoyear¦day¦dayofweek¦isodow¦dayofyear¦hour¦minute¦second¦"+
		"millisecond¦microsecond¦epoch»",
	"DIRECTIVE", "%«Y¦y¦m¦d¦j¦b¦B¦a¦A¦G¦V¦U¦W¦u¦w¦H¦I¦p¦M¦S¦g¦f¦z¦Z¦n¦x¦X¦c¦-d¦-m¦-y¦-j¦-H¦-I¦-M¦-S¦%»",
	"SPAN", "«$interval¦$span»",
	"FLAGS", "«i¦s¦l¦ic¦sm¦is»",
)

var forms = only(strings.Split(shorthands.Replace(formsFile), "\n"), func(line string) bool {
	return line != "" && !strings.HasPrefix(line, "--")
})

func vocabulary(name string, words ...string) domain { return domain{name, vec.Text, "null", words} }

// vocabularies are the operands that only some forms make sense of.
var vocabularies = []domain{
	{"small", vec.Int, "null", strings.Fields("0 1 2 3 4 5 12 40 -1 -2 -3 -13")},
	{"span", vec.Interval, "null", []string{
		"-1 day", "-24:00:00", "-1 month", "1 day -01:00:00", "23:00:00", "1 month -1 day", "29 days", "-00:00:00.000001", "00:00:00.0015",
		"-17 months 20 days 100:30:00", "1234 years 7 months", "-45 days -00:01:01.5",
	}},
	vocabulary("length", "1 day", "2 Hrs 3mins", "-14 months 1.5 days", "1.55 years", "1.33 quarters", "1.37 mons", "-1.5 weeks", "1.5 us", "1.1234567 s", "@ 1 day ago",
		"10:30", "1 day -100:30:00.5", "1 mil 1 c 1 dec", "1 fortnight", "1 day, 2 hours", "10:61:00", "", "5", "3000000000 days"),
	vocabulary("hour", "10:30", "1:2:3", " 09:05:00.1234567", "10:30:00+02", "2024-02-29 10:30:00", "2024-02-29", "24:00:01", "10", "10:30 pm", "10:30:60"),
	vocabulary("pattern", "", "%", "_", "a%", "%a", "%b%", "_b%", "a_c", "a!_c", "!%", "%,%,%", "É", "gr%E", "___", `%\%`, "%\n%", "i_", "%_%_"),
	vocabulary("numeral", "0", "-0", "+7", " 12 ", "1.", ".5", "-2.5", "3.5", "0.05", "999.95", "1e2", "1E-2", "15e-1", "1e", "--1", "1,5", "",
		"nan", "-inf", "Infinity", "9223372036854775807", "9223372036854775808", "-9223372036854775808.4", "0.99999999999999999999"),
	vocabulary("moment", "2024-02-29", "2023-02-29", "2024-2-9", " 2024-12-31 ", "2024-13-01", "0001-01-01", "2024-01-31 10:00", "2024-01-31T23:59:59",
		"2024-01-31 10:00:00.1234567", "2024-01-31 24:00:00", "2024-01-31 10:61:00", "2024-01-31 23:00:00Z", "2024-01-31 00:30:00+05:30", "today"),
	vocabulary("regexp", "", "a", "^a", "c$", "a*", "(a)(b)?", `(\w+)\W(\w+)`, `\d+`, `\s`, ".", ".*", "o.l", "[^a-z]", "(É|ß)", `\pL+`, `\b`, ",|b", "(", "a{2}"),
	vocabulary("replacement", "", "x", "é", `\0\0`, `<\1>`, `\2\1`, `\\`, "$1", `\`),
	vocabulary("encoded", "", "00", "ff", "C3A9", "abc", "xy", "YQ==", "YWI=", "YWJj", "YQ", "////", "Y Q=="),
	vocabulary("zone", "UTC", "America/New_York", "Europe/Paris", "Asia/Kathmandu", "Australia/Lord_Howe", "Pacific/Apia", "Etc/GMT+5", "Nowhere"),
	vocabulary("format", "%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%-d %B %Y", "%a, %d %b %Y %H:%M:%S %z", "%I:%M %p", "%Y%m%d", "%Y-%j", "%G-W%V-%u", "%x %X.%f", "%c"),
	vocabulary("written", "2024-02-29", "2023-02-29", "31/12/1999", "1/2/2024", "12/31/68", "12/31/69", "5 march 2024", "5  March 2024 ", "20240229", "2024-366",
		"Thu, 29 Feb 2024 23:30:00 -0130", "12:05 AM", "12:05 pm", "13:05 PM", "2020-W53-7", "2024-02-29 10:11:12.5", "2024-02-29 10:11:12", ""),
	vocabulary("json", `{"a": 1, "b c": [true, null, {"d": "é\n\u00e9\ud83d\ude42"}], "": 0}`, `{"a": {"a": [1, 2.5]}, "0": "zero", "a/b": 2}`, `{"a": null}`,
		`{"a": 1, "a": 2}`, `{"\u0061": "\"q\""}`, `[1, "two", [3], {"a": 4}]`, " [ ] ", "{}", `"text"`, "null", "-12", "12345678901234567890", "{a: 1}", "[1", ""),
	vocabulary("path", "$", "$.a", "$.a.a[1]", `$."b c"[2].d`, `$."b c"[#-1]`, "$[0]", "$[3].a", "$[#-9]", "$.none", "a", "b c", "0", "/a/a/0", "/a~1b", "/1", "", "$."),
	vocabulary("nested", "[]", "[1, 2]", " [ 1 , NULL ] ", "['1', \"2\"]", "[a, b c]", "[1", "[1,]", "1", "{a: 1, b: x}", "{'b': 'y'}", "{}", "{c: 1}"),
}
