package web_test

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/ops/builtin"
	"github.com/reprise-flow/reprise/internal/ui/watch"
	"github.com/reprise-flow/reprise/internal/ui/web"
	"github.com/reprise-flow/reprise/node"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// site is a page for a workflow in a folder of its own.
type site struct {
	*testing.T
	file, address string
	// reads counts those of results' files.
	reads atomic.Int64
	// unreadable makes them fail.
	unreadable atomic.Bool
}

func newSite(t *testing.T, workflow string) *site { return newSiteOf(t, "flow.yaml", workflow) }

func newSiteOf(t *testing.T, name, workflow string) *site {
	s := &site{T: t, file: filepath.Join(t.TempDir(), name)}
	must(t, os.WriteFile(s.file, []byte(workflow), 0o600))
	n, err := node.Start(t.Context(), node.Config{Dir: filepath.Dir(s.file), Gate: func(call string, do func() error) error {
		if strings.HasPrefix(call, "fill ") {
			if s.reads.Add(1); s.unreadable.Load() {
				return errors.New("the disk is unplugged")
			}
		}
		return do()
	}})
	must(t, err)
	server, err := web.Listen(0, watch.Watch{Client: n.Client(), Registry: ops.NewRegistry(builtin.Definitions()...), File: s.file})
	must(t, err)
	ctx, cancel := context.WithCancel(context.Background())
	served := make(chan error)
	go func() { served <- server.Serve(ctx) }()
	t.Cleanup(func() {
		cancel()
		must(t, <-served)
		must(t, n.Close())
	})
	s.address = server.Address()
	return s
}

func (s *site) change(oldNew ...string) {
	s.Helper()
	text, err := os.ReadFile(s.file)
	must(s.T, err)
	if !strings.Contains(string(text), oldNew[0]) {
		s.Fatalf("the workflow has no %q", oldNew[0])
	}
	must(s.T, os.WriteFile(s.file, []byte(strings.NewReplacer(oldNew...).Replace(string(text))), 0o600))
}

func (s *site) request(method, address string, headers ...string) *http.Response {
	s.Helper()
	request, err := http.NewRequestWithContext(s.Context(), method, address, strings.NewReader("{}"))
	must(s.T, err)
	for i := 0; i < len(headers); i += 2 {
		if request.Header.Set(headers[i], headers[i+1]); headers[i] == "Host" {
			request.Host = headers[i+1]
		}
	}
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	must(s.T, err)
	s.Cleanup(func() { response.Body.Close() })
	return response
}

func (s *site) get(path string) string {
	s.Helper()
	response := s.request(http.MethodGet, s.address+path)
	body, err := io.ReadAll(response.Body)
	if must(s.T, err); response.StatusCode != http.StatusOK {
		s.Fatalf("%s gave %s: %s", path, response.Status, body)
	}
	return string(body)
}

// awaitRun follows the state until a run has completed.
func (s *site) awaitRun() {
	s.Helper()
	for events := bufio.NewReader(s.request(http.MethodGet, s.address+"api/events").Body); ; {
		line, err := events.ReadString('\n')
		must(s.T, err)
		var state struct {
			Run     struct{ State string }
			Problem any
		}
		if json.Unmarshal([]byte(strings.TrimPrefix(line, "data: ")), &state) == nil && state.Run.State == "completed" {
			return
		} else if state.Problem != nil || state.Run.State == "failed" {
			s.Fatal(line)
		}
	}
}
