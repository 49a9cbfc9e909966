package storage

import (
	"context"
	"crypto/rand"
	"fmt"
)

// ID returns the catalog's random id, which it gets when it is first asked.
func (c *Catalog) ID(ctx context.Context) (string, error) {
	var id []byte
	_, err := c.db.ExecContext(ctx, "INSERT INTO catalog_identity VALUES (1, $1) ON CONFLICT DO NOTHING", []byte(rand.Text()))
	if err == nil {
		err = c.db.QueryRowContext(ctx, "SELECT id FROM catalog_identity").Scan(&id)
	}
	if err != nil {
		return "", fmt.Errorf("reading the catalog: %w", err)
	}
	return string(id), nil
}
