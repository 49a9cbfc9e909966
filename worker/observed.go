package worker

import (
	"path/filepath"

	"github.com/reprise-flow/reprise/internal/files/source"
	"github.com/reprise-flow/reprise/internal/observe"
	pb "github.com/reprise-flow/reprise/proto"
	"github.com/reprise-flow/reprise/storage/warehouse"
)

// This file holds how a node records what an observed step's code reads, and stores the files that it writes.

// newRecorder returns a recorder for code in a folder. It knows the workflow's own files: its text, its attachments and its writers'
// targets.
func (f *fragment) newRecorder(dir string) *observe.Recorder {
	document := f.plan.Job.Document
	var own observe.Workflow
	if file := string(document.GetFile()); file != "" {
		own.Sources = append(own.Sources, source.Absolute(string(document.GetDir()), filepath.Base(file)))
	}
	for _, attachment := range document.GetAttachments() {
		own.Sources = append(own.Sources, string(attachment.Path))
	}
	for _, step := range f.plan.Steps {
		for _, target := range step.Targets {
			own.Targets = append(own.Targets, target.Path)
		}
	}
	return observe.NewRecorder(observe.NewView(f.context, dir, f.Hashes), own)
}

// observed returns what a step's code has read and written on this node, or nil if it is not observed.
func (f *fragment) observed(s *stage, keep observe.Keep) *pb.Observed {
	if s.recorder == nil {
		return nil
	}
	observed := s.recorder.Finish(keep)
	observed.Node = f.Self.Name
	return observed
}

// finishObserving returns what the step's code has read and written on this node. The last of the step's workers there
// calls it. If the step's result is being saved for reuse, the files that the code wrote are stored with it, in a pack.
func (w *worker) finishObserving() *pb.Observed {
	if w.stage.recorder == nil {
		return nil
	}
	saver := w.outlets[0].saver
	if saver == nil || saver.dropped || !warehouse.Reusable(saver.task.Location) {
		return w.fragment.observed(w.stage, nil)
	}
	pack := saver.warehouse.CreatePack(saver.task.Location, saver.index)
	observed := w.fragment.observed(w.stage, pack.Add)
	if observed.Warning == "" {
		var err error
		if observed.Pack, err = pack.Close(saver.task.Sync); err == nil {
			return observed
		}
		observed.Warning = pb.Clean(err.Error())
	}
	pack.Abandon()
	observed.Pack = nil
	for _, file := range observed.Files {
		file.Pack = ""
	}
	return observed
}
