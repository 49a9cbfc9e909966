//go:build unix

package clustertest

import (
	"flag"
	"io"
	"os"
	"testing"
	"time"

	"github.com/reprise-flow/reprise/cli"
)

const (
	// asProgram is the variable that makes the test binary the reprise program.
	asProgram = "CLUSTERTEST_AS_PROGRAM"
	// patience only keeps a broken test from hanging. No test measures anything by it.
	patience = 90 * time.Second
)

// program is what the test binary does with asProgram.
var program = func() int { return cli.Main(customOperators()...) }

func TestMain(m *testing.M) {
	if os.Getenv(asProgram) != "" {
		go func() {
			// The tests hold this pipe open, so no node outlives them, however they end.
			_, _ = io.Copy(io.Discard, os.Stdin)
			os.Exit(3)
		}()
		os.Exit(program())
	}
	// The tests mostly wait, so the number of cores is a poor default. The command line can still set another.
	_ = flag.Set("test.parallel", "4")
	os.Exit(m.Run())
}

// eventually polls until check returns nil, and else fails with its last error.
func eventually(t *testing.T, check func() error) {
	t.Helper()
	deadline := time.Now().Add(patience)
	for pause := 5 * time.Millisecond; ; pause = min(2*pause, 50*time.Millisecond) {
		err := check()
		if err == nil {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("after %v: %v", patience, err)
		}
		time.Sleep(pause)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
