package ops

import "github.com/reprise-flow/reprise/internal/suggest"

// unsupportedTypes are operator types that users know from SQL and from other tools.
var unsupportedTypes = suggest.Unsupported{
	{Names: "query duckdb", Advice: "use sql"},
	{Names: "pivot_table pivot_wider crosstab", Advice: "use pivot"},
	{Names: "melt pivot_longer", Advice: "use unpivot"},
	{Names: "group group_by groupby summarize summarise rollup cube count", Advice: "use aggregate"},
	{Names: "where having qualify dropna", Advice: "use filter"},
	{Names: "order order_by orderby arrange", Advice: "use sort"},
	{Names: "top top_k head tail offset", Advice: "use limit, below a sort if need be"},
	{Names: "rename drop project", Advice: "use select"},
	{Names: "map mutate assign with_columns cast fillna", Advice: "use derive"},
	{Names: "merge lookup cross_join left_join", Advice: "use join"},
	{Names: "asof asof_join join_asof", Advice: "use join with `kind: asof`"},
	{Names: "concat append union_all", Advice: "use union, which keeps every row"},
	{Names: "unique dedupe deduplicate drop_duplicates", Advice: "use distinct"},
	{Names: "unnest flatten", Advice: "use explode"},
	{Names: "read_tsv read_text write_tsv", Advice: "use read_csv or write_csv, with a `delimiter`"},
	{Names: "read_jsonl read_ndjson write_jsonl write_ndjson", Advice: "use read_json or write_json"},
	{Names: "read_feather read_ipc write_feather write_ipc", Advice: "use read_arrow or write_arrow"},
	{Names: "read_xlsx write_xlsx", Advice: "use read_excel or write_excel"},
	{Names: "read_sql read_sqlite read_postgres read_mysql write_sql write_sqlite write_postgres write_mysql", Advice: "use read_database or write_database"},
	{Advice: "do it in a python step", Names: `
		read_xml read_html read_avro read_orc read_delta read_iceberg read_url read_http read_blob
		read_duckdb write_duckdb
		write_xml write_html write_avro write_orc write_delta write_iceberg
		chart plot transpose describe shell r`},
}

// unsupportedChoices are values of settings with the tag oneof, by operator type and setting.
var unsupportedChoices = map[[2]string]suggest.Unsupported{
	{"write_database", "mode"}: {
		{Names: "append insert", Advice: "use upsert with `keys`, so that a second run does not add the rows twice"},
	},
	{"join", "kind"}: {
		{Names: "natural", Advice: "name the shared columns in `keys`"},
		{Names: "positional", Advice: "number each side's rows with row_number in a window, and join on that"},
		{Names: "lateral", Advice: "use explode, or a condition in `where`"},
	},
}

// UnknownChoice returns the error for a value that a setting's tag oneof does not list.
func (d Definition) UnknownChoice(setting, value string, valid []string) error {
	if err := unsupportedChoices[[2]string{d.Type, setting}].Find(setting, value); err != nil {
		return err
	}
	return suggest.Unknown(setting, value, valid)
}
