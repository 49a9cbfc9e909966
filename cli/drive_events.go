package cli

import (
	"encoding/json"
	"io"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/reprise-flow/reprise/client"
)

// progressEvery is the time between two events of progress. They come even if nothing has changed, so that a caller
// which is blocked in reading them soon gets to see an interrupt.
const progressEvery = 200 * time.Millisecond

// textEvent is of the kind "progress", which replaces the one before it, or "log", which adds to them.
type textEvent struct {
	Event string `json:"event"`
	Text  string `json:"text"`
}

// endEvent is the outcome of a request. Only the log may go on after it.
type endEvent struct {
	Event     string         `json:"event"`
	Error     *client.Error  `json:"error,omitempty"`
	Cancelled bool           `json:"cancelled,omitempty"`
	Report    *client.Report `json:"report,omitempty"`
	Summary   string         `json:"summary,omitempty"`
	Steps     []stepLine     `json:"steps,omitempty"`
	Warnings  []string       `json:"warnings,omitempty"`
	Results   []resultFiles  `json:"results,omitempty"`
}

// stepLine is a line of the summary.
type stepLine struct {
	Name    string         `json:"name"`
	Outcome string         `json:"outcome"`
	Reason  string         `json:"reason"`
	Seconds client.Seconds `json:"seconds"`
}

// events writes the events of `drive`, one to a line. It is safe for concurrent use.
type events struct {
	mutex   sync.Mutex
	encoder *json.Encoder
	latest  atomic.Pointer[client.Report]
	// stop ends the events of progress, and returns after the last of them.
	stop func()
}

func startEvents(out io.Writer) *events {
	e := &events{encoder: json.NewEncoder(out)}
	e.encoder.SetEscapeHTML(false)
	done := make(chan struct{})
	var ticking sync.WaitGroup
	ticking.Go(func() { e.sendProgress(done) })
	e.stop = sync.OnceFunc(func() {
		close(done)
		ticking.Wait()
	})
	return e
}

func (e *events) sendProgress(done <-chan struct{}) {
	ticker := time.NewTicker(progressEvery)
	defer ticker.Stop()
	for {
		select {
		case <-done:
			return
		case <-ticker.C:
		}
		text := checkingSources
		if report := e.latest.Load(); report != nil {
			text = strings.Join(progressLines(report), "\n")
		}
		e.send(textEvent{Event: "progress", Text: text})
	}
}

func (e *events) send(event any) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	_ = e.encoder.Encode(event) // a caller that has gone has closed standard input too, which ends the command
}

func (e *events) noteProgress(report *client.Report) { e.latest.Store(report) }

// Write sends what another command would write to standard error.
func (e *events) Write(text []byte) (int, error) {
	e.send(textEvent{Event: "log", Text: string(text)})
	return len(text), nil
}

func (e *events) finish(end endEvent) {
	e.stop()
	end.Event = "end"
	e.send(end)
}
