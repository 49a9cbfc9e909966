package storage

import "strings"

// IsS3 reports whether a warehouse is named by an s3:// URL.
func IsS3(warehouse string) bool { return strings.HasPrefix(warehouse, "s3://") }
