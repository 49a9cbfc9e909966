package observe

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/reprise-flow/reprise/internal/source"
)

// Kind is a kind of subject. Its text is stored with results; an observation of a kind that is not known never holds.
type Kind string

// The kinds. A path is relative to the workflow's folder if it lies in it, so that a project can be moved.
const (
	// File is a path's content.
	File Kind = "file"
	// Presence is whether a path is a file, a folder or absent.
	Presence Kind = "presence"
	// Listing is the names in a folder.
	Listing Kind = "listing"
	// Variable is an environment variable, of which only a hash is kept.
	Variable Kind = "variable"
)

// Subject is something that code can depend on.
type Subject struct {
	Kind Kind
	Name string
}

const (
	absent   = "absent"
	isFile   = "file"
	isFolder = "folder"
)

// behaviour is what differs between kinds.
type behaviour struct {
	// onDisk says that the name is a path.
	onDisk bool
	// noun names a subject, given its name.
	noun string
	look func(v *View, name string) sight
}

// sight is a subject's value. If still is not nil, it tells whether the subject has been left alone since.
type sight struct {
	value string
	still func() bool
}

var kinds = map[Kind]behaviour{
	File:     {true, "file %s", (*View).content},
	Presence: {true, "%s", func(v *View, name string) sight { return sight{value: presence(v.path(name))} }},
	Listing:  {true, "the list of files in %s", (*View).listing},
	Variable: {false, "environment variable %s", (*View).variable},
}

func (s Subject) String() string {
	if kind, known := kinds[s.Kind]; known {
		return fmt.Sprintf(kind.noun, s.Name)
	}
	return string(s.Kind) + " " + s.Name
}

func presence(path string) string {
	switch info, err := os.Stat(path); {
	case err != nil:
		return failure(err)
	case info.IsDir():
		return isFolder
	}
	return isFile
}

func failure(err error) string {
	if errors.Is(err, fs.ErrPermission) {
		return "forbidden"
	}
	return absent
}

func (v *View) content(name string) sight {
	if state := presence(v.path(name)); state != isFile {
		return sight{value: state}
	}
	f, err := source.Fingerprint(v.ctx, v.path(name), name, v.memory)
	if err != nil {
		return sight{failure(err), func() bool { return errors.Is(err, fs.ErrPermission) }}
	}
	return sight{f.Hash, func() bool { return f.Verify(v.ctx) == nil }}
}

func (v *View) listing(name string) sight {
	entries, err := os.ReadDir(v.path(name))
	if err != nil {
		return sight{value: failure(err)}
	}
	var names []string
	for _, e := range entries {
		names = append(names, fmt.Sprint(e.Name(), "/", e.IsDir()))
	}
	return sight{value: digest(names...)}
}

func (*View) variable(name string) sight {
	value, set := os.LookupEnv(name)
	if !set {
		return sight{value: absent}
	}
	return sight{value: digest(name, value)}
}

func digest(parts ...string) string {
	return fmt.Sprintf("%.16x", sha256.Sum256([]byte(strings.Join(parts, "\x00"))))
}
