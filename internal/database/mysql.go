package database

import (
	"cmp"
	"context"
	"crypto/rand"
	"database/sql/driver"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/go-sql-driver/mysql"

	"github.com/reprise-flow/reprise/internal/vec"
)

// mysqlEngine is the engine of MySQL and MariaDB.
type mysqlEngine struct{ config *mysql.Config }

var mysqlSyntax = syntax{
	quoteMark: "`", dropsInnerOrder: true,
	token: tokens(`'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|`+"`[^`]*`", `(?:--[ \t]|#)[^\n]*`),
	placeholder: func(_ int, t vec.Type) string {
		if t.Kind == vec.KindDecimal { // it is sent as text, which would be compared as a double
			return fmt.Sprintf("CAST(? AS DECIMAL(%d,%d))", t.Precision, t.Scale)
		}
		return "?"
	},
}

const mysqlBits = "BIT"

// mysqlTypes has the types that are not read as text, by the driver's names. Decimals depend on the column.
var mysqlTypes = map[string]vec.Type{
	"BOOLEAN": vec.Boolean, "TINYINT": vec.Int, "SMALLINT": vec.Int, "MEDIUMINT": vec.Int, "INT": vec.Int, "BIGINT": vec.Int, "YEAR": vec.Int,
	"UNSIGNED TINYINT": vec.Int, "UNSIGNED SMALLINT": vec.Int, "UNSIGNED MEDIUMINT": vec.Int, "UNSIGNED INT": vec.Int, mysqlBits: vec.Int,
	"UNSIGNED BIGINT": vec.Decimal(20, 0), "FLOAT": vec.Double, "DOUBLE": vec.Double,
	"DATE": vec.Date, "DATETIME": vec.Timestamp, "TIMESTAMP": vec.TimestampTZ, "TIME": vec.Time,
	"BINARY": vec.Bytes, "VARBINARY": vec.Bytes, "TINYBLOB": vec.Bytes, "BLOB": vec.Bytes, "MEDIUMBLOB": vec.Bytes, "LONGBLOB": vec.Bytes,
	"GEOMETRY": vec.Bytes, "VECTOR": vec.Bytes,
}

func (mysqlEngine) syntax() *syntax { return &mysqlSyntax }

func (m mysqlEngine) connect(ctx context.Context, p purpose) (session, error) {
	config := m.config.Clone()
	// Only with this option does the driver tell a BOOLEAN from a TINYINT. It would also read a 2 there as true.
	if err := config.Apply(mysql.TinyInt1IsBool(p != reading)); err != nil {
		return nil, err
	}
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return nil, err
	}
	s, err := newDriverSession(ctx, connector, m)
	if err != nil {
		return nil, err
	}
	begin := []string{"SET time_zone = '+00:00'", "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ", "START TRANSACTION READ ONLY"}
	if p == writing {
		// Outside strict mode, a value that does not fit is cut short. Without autocommit, a transaction also follows CREATE.
		begin = []string{"SET time_zone = '+00:00', sql_mode = CONCAT_WS(',', NULLIF(@@sql_mode, ''), 'STRICT_ALL_TABLES'), autocommit = 0"}
	}
	who, err := firstRow(ctx, s, 2, statement{text: whoAmI})
	if err == nil {
		err = s.exec(ctx, begin...)
	}
	if err != nil {
		s.close()
		return nil, err
	}
	s.closed = func() {
		if ctx.Err() != nil {
			m.kill(connector, who)
		}
	}
	return s, nil
}

func (mysqlEngine) column(rows driver.Rows, index int) Column {
	c := Column{Native: nativeType(rows, index), Type: vec.Text}
	if t, listed := mysqlTypes[c.Native]; listed {
		c.Type = t
	}
	switch c.Native {
	case "DECIMAL":
		precision, scale, _ := rows.(driver.RowsColumnTypePrecisionScale).ColumnTypePrecisionScale(index)
		c.Type = decimalFor(int(precision), int(scale))
		c.Native += fmt.Sprint(precision, scale)
	case "BOOLEAN":
		c.Native = "TINYINT" // as the session that reads it has it
	case "FLOAT":
		c.Single = true
	}
	return c
}

func (mysqlEngine) selected(name string, _ Column, _ vec.Type) string { return name }

func (mysqlEngine) survey(string) (string, func(string) (vec.Type, error)) {
	panic("MySQL states the type of every column")
}

func (mysqlEngine) argument(v *vec.Vector, row int) (driver.Value, error) {
	if v.Type == vec.TimestampTZ {
		return strings.TrimSuffix(v.String(row), "+00"), nil
	} else if v.Type == vec.Double && math.IsInf(v.Floats[row], 0) {
		return nil, errors.New("MySQL has no infinity; make it a null first")
	}
	return plainArgument(v, row)
}

func (mysqlEngine) declare(t vec.Type, isKey bool) string {
	switch {
	case t.Kind == vec.KindDecimal:
		return fmt.Sprintf("DECIMAL(%d,%d)", t.Precision, t.Scale)
	case t.Nested():
		return "JSON"
	case t == vec.Text && isKey: // an index takes no text of any length
		return "VARCHAR(255) CHARACTER SET utf8mb4 COLLATE utf8mb4_bin"
	case t == vec.Bytes && isKey:
		return "VARBINARY(255)"
	}
	return map[vec.Type]string{
		vec.Boolean: "BOOLEAN", vec.Int: "BIGINT", vec.Double: "DOUBLE", vec.Text: "LONGTEXT CHARACTER SET utf8mb4", vec.Bytes: "LONGBLOB",
		vec.Date: "DATE", vec.Time: "TIME(6)", vec.Interval: "VARCHAR(100)",
		vec.Timestamp: "DATETIME(6)", vec.TimestampTZ: "DATETIME(6)", // a TIMESTAMP ends in 2038
	}[t]
}

// about returns a query of information_schema, in which the condition %s picks a table by two columns.
func about(table name, schemaColumn, tableColumn, query string, args ...string) statement {
	condition := schemaColumn + " = COALESCE(NULLIF(?, ''), DATABASE()) AND " + tableColumn + " = ?"
	return withTexts(fmt.Sprintf(query, condition), append([]string{table.schema, table.table}, args...)...)
}

func (mysqlEngine) inspect(ctx context.Context, s session, table name) (string, bool, error) {
	row, err := firstRow(ctx, s, 3, about(table, "table_schema", "table_name", `SELECT table_comment, engine,
		(SELECT transactions FROM information_schema.engines AS e WHERE e.engine = t.engine) FROM information_schema.tables AS t WHERE %s`))
	if row == nil {
		return "", false, err
	} else if row[1] == "" {
		return "", true, errors.New("it is a view")
	} else if row[2] != "YES" {
		return "", true, fmt.Errorf("its storage engine %s has no transactions, so a failure would leave it half written", row[1])
	}
	return row[0], true, nil
}

// aside returns a table to fill in place of another, since MySQL cannot roll a CREATE or an ALTER back. RENAME then swaps it in.
func aside(table name, exists bool) staging {
	id := strings.ToLower(rand.Text())
	made, old := mysqlSyntax.name(table.schema, "reprise_new_"+id).quoted, mysqlSyntax.name(table.schema, "reprise_old_"+id).quoted
	st := staging{table: made, publish: []string{"RENAME TABLE " + made + " TO " + table.quoted}, discard: []string{"DROP TABLE IF EXISTS " + made + ", " + old}}
	if exists {
		st.publish = []string{fmt.Sprintf("RENAME TABLE %s TO %s, %s TO %[1]s", table.quoted, old, made), "DROP TABLE " + old}
	}
	return st
}

func (mysqlEngine) create(ctx context.Context, s session, table name, d design) (staging, error) {
	st := aside(table, false)
	return st, s.exec(ctx, fmt.Sprintf("CREATE TABLE %s (%s) ENGINE = InnoDB COMMENT = '%s'", st.table, d.definition(), d.comment))
}

func (m mysqlEngine) alter(ctx context.Context, s session, table name, old *existing, d design) (staging, error) {
	if err := m.checkUnreferred(ctx, s, table); err != nil {
		return staging{}, err
	}
	// A table that is made LIKE another has its indexes, but not these.
	for _, query := range []statement{
		about(table, "event_object_schema", "event_object_table", "SELECT trigger_name FROM information_schema.triggers WHERE %s"),
		about(table, "table_schema", "table_name", "SELECT constraint_name FROM information_schema.table_constraints WHERE %s AND constraint_type = 'FOREIGN KEY'"),
	} {
		if lost, err := firstRow(ctx, s, 1, query); lost != nil || err != nil {
			return staging{}, cmp.Or(err, fmt.Errorf("the rows have other columns or types than last time, and the table cannot follow while it has %s", lost))
		}
	}
	st := aside(table, true)
	clauses := append(old.alterations(d, m, "MODIFY COLUMN %s %s"), "COMMENT = '"+d.comment+"'")
	return st, s.exec(ctx, "CREATE TABLE "+st.table+" LIKE "+table.quoted, "ALTER TABLE "+st.table+" "+strings.Join(clauses, ", "))
}

func (mysqlEngine) loaded(context.Context, session, name) error { return nil }

func (mysqlEngine) checkUnreferred(ctx context.Context, s session, table name) error {
	by, err := firstRow(ctx, s, 1, about(table, "referenced_table_schema", "referenced_table_name", `SELECT table_name FROM information_schema.key_column_usage
		WHERE %s AND NOT (table_name = referenced_table_name AND table_schema = referenced_table_schema)`))
	if by != nil {
		return errReferred(by[0])
	}
	return err
}

func (m mysqlEngine) empty(ctx context.Context, s session, table name) error {
	if err := m.checkUnreferred(ctx, s, table); err != nil {
		return err
	}
	return s.exec(ctx, "DELETE FROM "+table.quoted) // TRUNCATE would commit
}

// merge does without ON DUPLICATE KEY, which goes by any unique index of the table.
func (mysqlEngine) merge(ctx context.Context, s session, table name, stage string, columns, keys []string) error {
	count := strconv.Itoa(len(keys))
	index, err := firstRow(ctx, s, 1, about(table, "table_schema", "table_name", `SELECT index_name FROM information_schema.statistics WHERE %s AND non_unique = 0
		GROUP BY index_name HAVING count(*) = `+count+" AND sum(CONCAT('`', REPLACE(column_name, '`', '``'), '`') IN (?"+
		strings.Repeat(", ?", len(keys)-1)+")) = "+count, keys...))
	if err != nil {
		return err
	} else if index == nil {
		return errNoUniqueIndex
	}
	// The statistics of a table that has just been filled may say that it is empty, and it would then be scanned for each row.
	joined := fmt.Sprintf("%s AS t FORCE INDEX (%s) ON %s", table.quoted, mysqlSyntax.quote(index[0]), list(keys, "t.%[1]s = s.%[1]s", " AND "))
	if others := without(columns, keys); len(others) > 0 {
		if err := s.exec(ctx, fmt.Sprintf("UPDATE %s AS s STRAIGHT_JOIN %s SET %s", stage, joined, list(others, "t.%[1]s = s.%[1]s", ", "))); err != nil {
			return err
		}
	}
	// Even an INSERT of no rows fails if the table demands a column that they lack.
	added := fmt.Sprintf("FROM %s AS s LEFT JOIN %s WHERE t.%s IS NULL", stage, joined, keys[0])
	if first, err := firstRow(ctx, s, 1, statement{text: "SELECT 1 " + added + " LIMIT 1"}); first == nil {
		return err
	}
	return s.exec(ctx, fmt.Sprintf("INSERT INTO %s (%s) SELECT %s %s", table.quoted, strings.Join(columns, ", "), list(columns, "s.%s", ", "), added))
}

// whoAmI tells a connection from all others, also where one address leads to several servers.
const whoAmI = "SELECT CONNECTION_ID(), CONCAT(@@hostname, ':', @@port)"

// kill ends a connection on the server, which would otherwise finish the statement of a client that has gone.
func (m mysqlEngine) kill(connector driver.Connector, who []string) {
	ctx, cancel := context.WithTimeout(context.Background(), cleanUpTime)
	defer cancel()
	s, err := newDriverSession(ctx, connector, m)
	if err != nil {
		return
	}
	defer s.close()
	if killer, _ := firstRow(ctx, s, 2, statement{text: whoAmI}); killer != nil && killer[1] == who[1] {
		_ = s.exec(ctx, "KILL "+who[0]) // it may have ended by itself
	}
}
