package testkit

import "context"

// Memory is a source.Memory for one goroutine.
type Memory map[string][]byte

// Recall returns a remembered value.
func (m Memory) Recall(_ context.Context, key string) ([]byte, bool) {
	value, ok := m[key]
	return value, ok
}

// Remember keeps a value.
func (m Memory) Remember(_ context.Context, key string, value []byte) { m[key] = value }
