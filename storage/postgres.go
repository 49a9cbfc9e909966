package storage

import "strings"

// IsPostgres reports whether a catalog is named by a PostgreSQL URL.
func IsPostgres(catalog string) bool {
	return strings.HasPrefix(catalog, "postgres://") || strings.HasPrefix(catalog, "postgresql://")
}
