package cli

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/reprise-flow/reprise/internal/testkit"
)

// The server turns busy for good at some request, and the command is interrupted while it waits to send that again.
func TestInterruptEndsTheWaitForABusyServer(t *testing.T) {
	for _, c := range []struct {
		request string
		// passed is how many such requests are served first, and rerun says that an earlier run has saved the source.
		passed int64
		rerun  bool
		// view makes the run need the source's result. Else it may have completed while only a copy's manifest waits.
		view bool
	}{
		{request: `GET .*warehouse\.json`},
		{request: `HEAD .*in\.csv`},
		{request: `GET .*in\.csv`},
		{request: `GET .*in\.csv`, passed: 1},
		{request: `PUT .*\.arrow`},
		{request: `PUT .*manifest\.json`, view: true},
		{request: `PUT .*out\.csv`},
		{request: `GET .*manifest\.json`, rerun: true},
		{request: `GET .*\.arrow`, passed: 2, rerun: true}, // planning checks both ends, and then a worker asks for the batch
	} {
		t.Run(c.request, func(t *testing.T) {
			root := testkit.S3(t)
			testkit.PutS3(t, root+"/in.csv", []byte("n\n1\n"))
			s := newShell(t, fmt.Sprintf("operators:\n  in: {type: read_csv, path: %s/in.csv, view: %t}\n  out: {type: write_csv, input: in, path: %[1]s/out.csv}", root, c.view))
			command := "run f.yaml --warehouse " + root + "/warehouse"
			if c.rerun {
				s.run(command, 0)
			}
			ctx, interrupt := context.WithCancel(t.Context())
			defer interrupt()
			var seen atomic.Int64
			request := regexp.MustCompile(c.request)
			testkit.InterceptS3(t, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
				if request.MatchString(r.Method+" "+r.URL.Path) && seen.Add(1) == c.passed+2 {
					interrupt()
				}
				if seen.Load() > c.passed {
					testkit.RefuseS3(w, http.StatusServiceUnavailable, "SlowDown")
				} else {
					server.ServeHTTP(w, r)
				}
			})
			code := make(chan int, 1)
			go func() { code <- Run(ctx, strings.Fields(command), io.Discard, io.Discard) }()
			select {
			case got := <-code:
				if got != exitInterrupted {
					t.Errorf("the exit code is %d", got)
				}
			case <-time.After(time.Minute):
				t.Fatal("the command is still waiting")
			}
		})
	}
}
