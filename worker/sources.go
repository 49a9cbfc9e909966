package worker

import (
	"context"
	"slices"

	"github.com/reprise-flow/reprise/internal/files/source"
)

// filesRead returns a copy of the list of a step's files, without those that have no slice to compute.
func (s *stage) filesRead() (files []source.File) {
	if len(s.step.Slices) == 0 || !slices.Contains(s.task.Slices, false) {
		return slices.Clone(s.step.Sources)
	}
	read := make([]bool, len(s.step.Sources))
	for i, slice := range s.step.Slices {
		read[slice.File] = read[slice.File] || s.task.Slices[i]
	}
	for i, file := range s.step.Sources {
		if read[i] {
			files = append(files, file)
		}
	}
	return files
}

// adopted is the files that a step reads, and the way to verify each.
type adopted struct {
	list   []source.File
	verify func(source.File, context.Context) error
}

// adoptSources records which files a step is about to read. If the controller is on another node, it first checks that
// they have the same content here as there.
func (f *fragment) adoptSources(s *stage) error {
	files := s.filesRead()
	if f.order.Job != nil {
		if err := source.Adopt(f.context, files, f.Hashes); err != nil {
			return err
		}
	}
	verify := source.File.Verify
	if len(s.step.Slices) > 0 { // Such a reader opens these very Files.
		verify = source.File.VerifyRead
	}
	s.sources.Store(&adopted{list: files, verify: verify})
	return nil
}

// verifySources fails if a file that the step reads has changed since it was fingerprinted.
func (s *stage) verifySources(ctx context.Context) error {
	if files := s.sources.Load(); files != nil {
		for _, file := range files.list {
			if err := files.verify(file, ctx); err != nil {
				return err
			}
		}
	}
	return nil
}

// verifySlices is verifySources for the files of some slices, from first up to end, of a step that reads all of its own.
func (s *stage) verifySlices(ctx context.Context, first, end int) error {
	if s.verified.Load() {
		return nil
	}
	files := s.sources.Load().list
	for _, file := range files[s.step.Slices[first].File : s.step.Slices[end-1].File+1] {
		if err := file.VerifySoFar(ctx); err != nil {
			return err
		}
	}
	return nil
}
