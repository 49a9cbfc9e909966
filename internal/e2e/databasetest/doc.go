// Package databasetest runs workflows against real PostgreSQL, MariaDB and SQLite databases. It holds only tests.
package databasetest
