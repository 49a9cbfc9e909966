package testkit

import (
	"cmp"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
)

var python = sync.OnceValues(func() ([]byte, error) {
	const check = "import importlib.util as u, sys; assert u.find_spec('pyarrow') and u.find_spec('pandas'); print(sys.executable)"
	return exec.Command(cmp.Or(os.Getenv("REPRISE_PYTHON"), "python3"), "-c", check).Output()
})

// Python returns the path of an interpreter that has pyarrow and pandas. Without one the test is skipped, except in CI.
func Python(t testing.TB) string {
	t.Helper()
	path, err := python()
	if err != nil {
		Lacks(t, "Python with pyarrow and pandas, as REPRISE_PYTHON or python3")
	}
	return strings.TrimSpace(string(path))
}
