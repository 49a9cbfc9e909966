// Package testkit holds what the tests of several packages need.
package testkit

import (
	"os"
	"path/filepath"
	"testing"
)

// Shared returns the path of something in the folder of public test data, named "shared", beside the checkout.
// Without it the test is skipped, except in CI.
func Shared(t testing.TB, name string) string {
	t.Helper()
	path := filepath.Join(Root(t), "..", "shared", name)
	if _, err := os.Stat(path); err != nil {
		Lacks(t, "the public test data: "+err.Error())
	}
	return path
}

// Lacks skips a test that needs something which is not installed. In CI it fails the test.
func Lacks(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatal("CI lacks " + what)
	}
	t.Skip("needs " + what)
}

// start is the folder of the package under test, taken before any test changes folder.
var start, _ = os.Getwd()

// Root returns the checkout's top folder.
func Root(t testing.TB) string {
	t.Helper()
	for dir := start; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	t.Fatal("no go.mod above " + start)
	return ""
}
