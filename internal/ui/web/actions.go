package web

import (
	"encoding/json"
	"errors"
	"net/http"

	"github.com/reprise-flow/reprise/client"
	"github.com/reprise-flow/reprise/internal/ui/queries"
)

// largestRequest limits a request's body. It is far more than any set of parameters needs.
const largestRequest = 1 << 20

// asJSON turns an answer, or its error, into a response.
type asJSON func(*http.Request) (any, error)

func (answer asJSON) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, largestRequest)
	document, err := answer(r)
	w.Header().Set("Content-Type", "application/json")
	if err != nil {
		w.WriteHeader(http.StatusUnprocessableEntity)
		document = asError(err)
	}
	_ = json.NewEncoder(w).Encode(document) // the page may have gone
}

// choices is the body of a request that changes something.
type choices struct {
	Set                     map[string]string
	Until, Force, Operators []string
	Run                     string
}

func (s *Server) options(r *http.Request) (client.Options, error) {
	var c choices
	err := json.NewDecoder(r.Body).Decode(&c)
	_, o, _ := s.board.current()
	o.Set = c.Set
	o.Force = c.Force
	if c.Until != nil {
		o.Until = c.Until
	}
	return o, err
}

func (s *Server) run(r *http.Request) (any, error) {
	o, err := s.options(r)
	if err != nil {
		return nil, err
	}
	select {
	case s.requests <- o:
		return nil, nil
	case <-r.Context().Done():
		return nil, r.Context().Err()
	}
}

// plan shows what a run with other parameters would do.
func (s *Server) plan(r *http.Request) (any, error) {
	o, err := s.options(r)
	w, _, unread := s.board.current()
	if err = errors.Join(err, unread); err == nil {
		_ = s.board.replan(r.Context(), w, o, true) // the page gets the error with the board's state
	}
	return nil, err
}

func (s *Server) steer(r *http.Request) (any, error) {
	var c choices
	err := json.NewDecoder(r.Body).Decode(&c)
	switch run := s.watch.Client.Attach(c.Run); {
	case err != nil:
	case r.PathValue("how") == "pause":
		_, err = run.Pause(r.Context())
	case r.PathValue("how") == "resume":
		_, err = run.Resume(r.Context())
	case r.PathValue("how") == "cancel":
		err = run.Cancel(r.Context())
	default:
		err = errors.New("a run can be paused, resumed or cancelled")
	}
	return nil, err
}

func (s *Server) evict(r *http.Request) (any, error) {
	var c choices
	w, o, err := s.board.current()
	if err = errors.Join(err, json.NewDecoder(r.Body).Decode(&c)); err != nil {
		return nil, err
	}
	evicted, err := s.watch.Client.Evict(r.Context(), w, c.Operators...)
	o.Set = c.Set
	if err == nil {
		_ = s.board.replan(r.Context(), w, o, true) // the page gets the error with the board's state
	}
	return evicted, err
}

func (s *Server) saved(r *http.Request) (any, error) {
	w, o, err := s.board.current()
	if err != nil {
		return nil, err
	}
	results, _, err := s.watch.Client.SavedFor(r.Context(), w, client.Options{Set: o.Set})
	return results, err
}

// runs lists the latest runs, without their steps, which the page's list does not show.
func (s *Server) runs(r *http.Request) (any, error) {
	type entry struct {
		*client.Progress
		TimeSaved client.Seconds `json:"seconds_saved"`
		Ran       int            `json:"ran"`
		Steps     int            `json:"steps"`
	}
	w, _, err := s.board.current()
	if err != nil {
		return nil, err
	}
	const listed = 50
	reports, err := s.watch.Client.Runs(r.Context(), w, listed)
	entries := make([]entry, len(reports))
	for i, report := range reports {
		report = queries.Fold(report)
		entries[i] = entry{Progress: report.Progress, TimeSaved: report.TimeSaved, Steps: len(report.Steps)}
		for _, step := range report.Steps {
			if step.State == client.Completed {
				entries[i].Ran++
			}
		}
	}
	return entries, err
}

func (s *Server) nodes(r *http.Request) (any, error) { return s.watch.Client.Nodes(r.Context()) }
