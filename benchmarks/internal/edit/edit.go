package edit

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const editsFile = "edits.txt"

// Place is where in a workflow an edit falls.
type Place string

// The places. Start is that of the version before any edit, and Source is the first step after a source.
// Wording is an edit that changes no meaning, such as a comment.
const (
	Start   Place = "start"
	Source  Place = "source"
	Middle  Place = "middle"
	End     Place = "end"
	Wording Place = "wording"
	Undo    Place = "undo"
)

// Version is a sequence's files after an edit.
type Version struct {
	Place   Place
	Purpose string
	files   map[string]string
}

// Read returns the files in a folder as they are, and then as they are after each edit.
func Read(folder string) ([]Version, error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	files := map[string]string{}
	for _, entry := range entries {
		if entry.IsDir() {
			continue
		}
		text, err := os.ReadFile(filepath.Join(folder, entry.Name()))
		if err != nil {
			return nil, err
		}
		files[entry.Name()] = string(text)
	}
	edits := strings.Split(strings.TrimSpace(files[editsFile]), "\n\n")
	delete(files, editsFile)
	versions := []Version{{Place: Start, Purpose: "first run", files: files}}
	for i, edit := range edits {
		next, err := apply(versions, edit)
		if err != nil {
			return nil, fmt.Errorf("%s, edit %d: %w", folder, i+1, err)
		}
		versions = append(versions, next)
	}
	return versions, nil
}

func apply(earlier []Version, edit string) (Version, error) {
	parts := strings.Split(edit, "\nin ")
	place, purpose, _ := strings.Cut(parts[0], ": ")
	v, changes := Version{Place: Place(place), Purpose: purpose}, parts[1:]
	if v.Place == Undo && len(changes) == 0 && len(earlier) > 1 {
		v.files = earlier[len(earlier)-2].files
		return v, nil
	}
	if !slices.Contains([]Place{Source, Middle, End, Wording}, v.Place) || len(changes) == 0 {
		return v, errors.New("it must be a change at source, middle or end, or of wording, or the undo of one")
	}
	v.files = maps.Clone(earlier[len(earlier)-1].files)
	for _, change := range changes {
		name, lines, _ := strings.Cut(change, "\n- ")
		before, after, replaced := strings.Cut(lines, "\n+ ")
		before, after = strings.ReplaceAll(before, "\n- ", "\n"), strings.ReplaceAll(after, "\n+ ", "\n")
		if !replaced {
			return v, fmt.Errorf("the change in %s needs - lines and then + lines", name)
		}
		if count := strings.Count(v.files[name], before); count != 1 {
			return v, fmt.Errorf("%s has %q %d times", name, before, count)
		}
		v.files[name] = strings.Replace(v.files[name], before, after, 1)
	}
	return v, nil
}

// Write brings a folder to this version. Like an editor, it leaves alone the files that would not change.
func (v Version) Write(folder string) error {
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	for name, text := range v.files {
		path := filepath.Join(folder, name)
		if old, err := os.ReadFile(path); err == nil && string(old) == text {
			continue
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			return err
		}
	}
	return nil
}
