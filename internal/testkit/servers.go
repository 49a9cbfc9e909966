package testkit

import (
	"context"
	"crypto/rand"
	"database/sql"
	"fmt"
	"net/url"
	"os"
	"strings"
	"testing"
	"time"

	_ "github.com/go-sql-driver/mysql" // for sql.Open
	"github.com/jackc/pgx/v5"
)

// server returns the value of a variable that .ci/servers.sh sets.
func server(t testing.TB, variable, what string) string {
	t.Helper()
	value := os.Getenv(variable)
	if value == "" {
		Lacks(t, what+" named by "+variable+"; see .ci/servers.sh")
	}
	return value
}

// Postgres returns the URL of a new, empty database, which is dropped when the test ends.
func Postgres(t testing.TB) string {
	t.Helper()
	admin := server(t, "REPRISE_TEST_POSTGRES", "a PostgreSQL server")
	address, err := url.Parse(admin)
	if err != nil {
		t.Fatal("REPRISE_TEST_POSTGRES is not a URL")
	}
	execute := func(statement string) {
		ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
		defer cancel()
		conn, err := pgx.Connect(ctx, admin)
		if err == nil {
			defer conn.Close(ctx)
			_, err = conn.Exec(ctx, statement)
		}
		if err != nil {
			t.Fatalf("%s: %v", statement, err)
		}
	}
	name := "test_" + strings.ToLower(rand.Text())
	execute("CREATE DATABASE " + name)
	t.Cleanup(func() { execute("DROP DATABASE " + name + " WITH (FORCE)") })
	address.Path = "/" + name
	return address.String()
}

// PgBouncer is Postgres through a pooler that may give each transaction another session.
func PgBouncer(t testing.TB) string {
	t.Helper()
	pooler := server(t, "REPRISE_TEST_PGBOUNCER", "a PgBouncer in transaction mode")
	address, err := url.Parse(Postgres(t))
	if err != nil {
		t.Fatal(err)
	}
	address.Host = pooler
	return address.String()
}

// MySQL returns the URL of a new, empty database and a connection to it. It is dropped when the test ends.
func MySQL(t testing.TB) (string, *sql.DB) {
	t.Helper()
	address, err := url.Parse(server(t, "REPRISE_TEST_MYSQL", "a MariaDB or MySQL server"))
	if err != nil {
		t.Fatal("REPRISE_TEST_MYSQL is not a URL")
	}
	name := "test_" + strings.ToLower(rand.Text())
	open := func(database string) *sql.DB {
		db, err := sql.Open("mysql", fmt.Sprintf("%s@tcp(%s)/%s", address.User, address.Host, database))
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = db.Close() })
		return db
	}
	admin := open("")
	execute := func(statement string) {
		ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
		defer cancel()
		if _, err := admin.ExecContext(ctx, statement); err != nil {
			t.Fatalf("%s: %v", statement, err)
		}
	}
	execute("CREATE DATABASE " + name)
	t.Cleanup(func() { execute("DROP DATABASE " + name) })
	address.Path = "/" + name
	return address.String(), open(name)
}

// S3 returns a new, empty s3://bucket/prefix. It sets the standard AWS variables for the rest of the test, which
// therefore cannot be a parallel one. The objects last as long as the server.
func S3(t testing.TB) string {
	t.Helper()
	address, err := url.Parse(server(t, "REPRISE_TEST_S3", "an S3 server"))
	if err != nil {
		t.Fatal("REPRISE_TEST_S3 is not a URL such as http://KEY:SECRET@127.0.0.1:8333/BUCKET")
	}
	secret, _ := address.User.Password()
	for name, value := range map[string]string{
		"AWS_ENDPOINT_URL": address.Scheme + "://" + address.Host, "AWS_ENDPOINT_URL_S3": "", "AWS_REGION": "us-east-1",
		"AWS_ACCESS_KEY_ID": address.User.Username(), "AWS_SECRET_ACCESS_KEY": secret, "AWS_SESSION_TOKEN": "", "REPRISE_S3_CREDENTIALS": "",
	} {
		t.Setenv(name, value)
	}
	return "s3:/" + address.Path + "/" + strings.ToLower(rand.Text())
}
