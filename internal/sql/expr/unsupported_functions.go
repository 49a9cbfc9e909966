package expr

import "github.com/reprise-flow/reprise/internal/suggest"

// unsupportedFunctions gives advice for functions that Reprise lacks: DuckDB's, except those that describe its own
// database, and the common ones of other dialects.
var unsupportedFunctions = suggest.Unsupported{
	// Functions that exist under another name.
	{Names: "nvl isnull", Advice: "use coalesce"},
	{Names: "iif iff nvl2 switch", Advice: "use if or case"},
	{Names: "convert safe_cast to_number try", Advice: "use cast or try_cast"},
	{Names: "to_char date_format format_date", Advice: "use strftime"},
	{Names: "to_date str_to_date parse_date", Advice: "use strptime or cast"},
	{Names: "dateadd timestampadd add_months", Advice: "add an interval, as in d + interval 3 month"},
	{Names: "timestampdiff months_between", Advice: "use date_diff or date_sub"},
	{Names: "from_unixtime", Advice: "use to_timestamp"},
	{Names: "unix_timestamp epoch_ns", Advice: "use epoch or epoch_us"},
	{Names: "getdate sysdate current_localtimestamp", Advice: "use now"},
	{Names: "timestamp int str string float", Advice: "use cast, as in cast(x as int)"},
	{Names: "charindex locate", Advice: "use strpos"},
	{Names: "size cardinality", Advice: "use length"},
	{Names: "rand", Advice: "use random"},
	{Names: "truncate", Advice: "use trunc"},
	{Names: "regexp_like rlike", Advice: "use regexp_matches"},
	{Names: "regexp_substr", Advice: "use regexp_extract"},
	{Names: "json_value get_json_object", Advice: "use json_extract_string"},
	{Names: "array array_value", Advice: "write a list as [a, b]"},
	{Names: "row struct named_struct", Advice: "write a struct as {'a': 1, 'b': 2}"},
	{Names: "arg_min_null arg_max_null arg_min_nulls_last arg_max_nulls_last", Advice: "use arg_min or arg_max"},
	{Names: "every", Advice: "use bool_and"},
	{Names: "collect_list collect_set", Advice: "use list"},
	{Names: "std stdev", Advice: "use stddev_samp"},
	{Names: "count_distinct", Advice: "use count(distinct x)"},
	{Names: "percentile percentile_cont percentile_disc approx_quantile reservoir_quantile", Advice: "use quantile_cont or quantile_disc"},
	{Names: "add subtract multiply divide fdiv fmod", Advice: "use an arithmetic operator"},
	{Names: "like_escape ilike_escape not_like_escape not_ilike_escape", Advice: "use like with escape"},
	{Names: "getvariable", Advice: "write a parameter as $name"},

	// Functions whose work an operator does.
	{Names: "unnest explode regexp_split_to_table generate_subscripts", Advice: "use the explode operator"},
	{Names: "select exists any all some", Advice: "use a join of the kind semi or anti, or `in` with a list"},
	{Names: "grouping grouping_id rollup cube", Advice: "use an aggregate operator for each set of groups, and a union"},
	{Names: "columns", Advice: "name each column"},

	{Advice: "compute it in a python step", Names: `
		approx_top_k bitstring_agg entropy fill
		histogram histogram_exact mad
		wavg weighted_avg

		acosh asinh atanh bin bit_count bit_length bit_position bitstring equi_width_bins even factorial from_binary gamma
		gcd get_bit greatest_common_divisor lcm least_common_multiple lgamma nextafter round_even roundbankers set_bit
		setseed signbit to_base to_binary unbin width_bucket xor

		bar btrim damerau_levenshtein editdist3 format_bytes hamming hash initcap jaccard jaro_similarity
		jaro_winkler_similarity left_grapheme length_grapheme levenshtein md5_number md5_number_lower md5_number_upper
		mismatches nfc_normalize overlay parse_dirname parse_dirpath parse_filename parse_formatted_bytes parse_path
		regexp_count regexp_escape right_grapheme sha512 soundex substring_grapheme url_decode url_encode

		ago current_localtime days_in_month era get_current_time julian make_interval make_timestamp_ms
		make_timestamp_ns make_timestamptz nanosecond timezone_hour timezone_minute

		grade_up
		array_cosine_distance array_cosine_similarity array_cross_product
		array_distance array_dot_product array_grade_up array_has_all array_has_any array_inner_product
		array_intersect array_negative_dot_product array_negative_inner_product array_pop_back array_pop_front
		array_resize array_select array_where array_zip
		list_approx_count_distinct list_bit_and list_bit_or
		list_bit_xor list_cosine_distance list_cosine_similarity list_distance
		list_dot_product list_entropy list_grade_up list_has_all list_has_any list_histogram
		list_inner_product list_intersect list_kurtosis list_kurtosis_pop list_mad list_median list_mode
		list_negative_dot_product list_negative_inner_product list_product list_resize list_select list_sem
		list_skewness list_stddev_pop list_stddev_samp list_var_pop list_var_samp list_where
		list_zip

		element_at map map_concat map_contains map_contains_entry map_contains_value map_entries map_extract
		map_extract_value map_from_entries map_keys map_values
		struct_concat struct_contains struct_extract_at struct_has struct_indexof struct_insert struct_keys struct_position
		struct_update struct_values

		array_to_json from_json from_json_strict json json_array json_contains json_exists json_group_array
		json_group_object json_group_structure json_merge_patch json_object json_pretty json_quote json_structure
		json_transform json_transform_strict json_type row_to_json to_json

		gen_random_uuid uuid uuid_extract_timestamp uuid_extract_version uuidv4 uuidv7
		st_asbinary st_astext st_aswkb st_aswkt st_crs st_geomfromwkb st_intersects_extent st_setcrs`},

	{Names: `alias can_cast_implicitly cast_to_type constant_or_null create_sort_key current_setting currval enum_code enum_first
		enum_last enum_range enum_range_boundary nextval stats typeof union_extract union_tag union_value variant_extract
		variant_normalize variant_typeof version`},
}

// unsupportedKeywords are keywords of SQL that would otherwise be reported as unknown columns.
var unsupportedKeywords = suggest.Unsupported{
	{Names: "current_time localtime localtimestamp sysdate", Advice: "use now()"},
	{Names: "array", Advice: "write a list as [a, b]"},
}

var unsupportedParts = suggest.Unsupported{
	{Names: "nanosecond nanoseconds", Advice: "timestamps end at microseconds"},
	{Names: "era julian timezone timezone_hour timezone_minute"},
}
