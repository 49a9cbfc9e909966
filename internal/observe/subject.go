package observe

import (
	"context"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"strings"
)

// Kind is a kind of subject. Its text is stored with results; an observation of a kind that is not known never holds.
type Kind string

// The kinds. A path is relative to the workflow's folder if it lies in it, so that a project can be moved.
const (
	// File is a path's content.
	File Kind = "file"
	// Journal is the content of a database's log of changes. An empty one, which a reader may leave, counts as absent.
	Journal Kind = "journal"
	// Cached is File for a path in a cache. It also holds once the file is gone, since its owner would fetch it again.
	Cached Kind = "cached"
	// Status stands for what native code can learn of a file without opening it: a small one's content, or a large one's size.
	Status Kind = "status"
	// Presence is whether a path is a file, a folder or absent.
	Presence Kind = "presence"
	// Folder is only whether a path is a folder, which code may ask before it writes a file there.
	Folder Kind = "folder"
	// Link is where a symbolic link points.
	Link Kind = "link"
	// Listing is the names in a folder.
	Listing Kind = "listing"
	// Others is the names in a folder, less some that are given with it, and counts as absent if none is left. It is named
	// by the folder and those names, with zero bytes between them.
	Others Kind = "others"
	// Matches is the names and contents of the files that a path, a folder or a glob stands for.
	Matches Kind = "matches"
	// Named is Matches for a string that the code holds, and may pass to a library that reads it unseen.
	Named Kind = "named"
	// Passed is File. Only results that were saved before system calls were traced have it.
	Passed Kind = "passed"
	// Nearest is the content of the file with a name in the workflow's folder or, failing that, the nearest one above.
	Nearest Kind = "nearest"

	// Variable is an environment variable, of which only a hash is kept.
	Variable Kind = "variable"
	// Environment is which variables are set, other than a session's. A name is a pattern that they match in any case.
	Environment Kind = "environment"
	// Secret is a variable that the code read, and whose value does not count as long as the step says so.
	Secret Kind = "secret"
	// Text says that the code read its own text. It is named by Code.TextHash.
	Text Kind = "text"

	// Interpreter is the path that FindPython gives for a setting.
	Interpreter Kind = "interpreter"
	// Program is the content of one of the interpreter's own files.
	Program Kind = "program"
	// Module is what a folder holds for an import. It is named FOLDER/MODULE.
	Module Kind = "module"
	// Package is the version of what is installed in a folder under a name. It is named FOLDER/PACKAGE.
	Package Kind = "package"
	// Site is the files by which a folder of installed packages adds to Python's search path.
	Site Kind = "site"
	// Venv is a virtual environment's folder, and whether that sees the system's packages.
	Venv Kind = "venv"
	// Base names the folder that the interpreter is installed in, and UserBase that of the user's own packages. They always
	// hold, and only tell Translate which paths are Python's.
	Base     Kind = "base"
	UserBase Kind = "user base"

	// Start has the instant at which the code began. An execution without it was not watched for the next three kinds.
	// None of the four has a name.
	Start Kind = "start"
	// Network says that the code used the network. Its value names one peer.
	Network Kind = "network"
	// Database says that a built-in step read one. It has no value.
	Database Kind = "database"
	// Clock has the instant at which the code first asked for the time.
	Clock Kind = "clock"
	// Date says that the code asked for the date. Its value is the instant at which that date ends.
	Date Kind = "date"

	// Home is named by the workflow's folder as it was then. It always holds, unless it is marked absolute and the folder has moved.
	Home Kind = "home"
	// Unknown stands for what could not be recorded, and is always unsettled. Its name says why.
	Unknown Kind = "unknown"
)

// Subject is something that code can depend on.
type Subject struct {
	Kind Kind
	Name string
}

const absent = "absent"

// behaviour is what differs between kinds.
type behaviour struct {
	// onDisk says that the name is a path.
	onDisk bool
	noun   func(name string) string
	look   func(v *View, name string) sight
	// contrast, if it is not nil, says how one value became another.
	contrast func(before, now string) string
}

// sight is a subject's value. If still is not nil, it tells whether the subject has been left alone since. It takes
// a context of its own, since it may be asked after the view's has ended.
type sight struct {
	value string
	still func(context.Context) bool
}

var kinds = map[Kind]behaviour{
	File:        {true, after("file "), (*View).content, nil},
	Journal:     {true, after("file "), (*View).journal, nil},
	Cached:      {true, after("file "), (*View).content, nil},
	Status:      {true, after("file "), (*View).status, nil},
	Presence:    {true, after(""), func(v *View, name string) sight { return sight{value: v.presence(name)} }, nil},
	Others:      {false, othersNoun, (*View).others, nil},
	Folder:      {true, after("folder "), (*View).asFolder, nil},
	Link:        {true, after("link "), (*View).link, fromTo},
	Listing:     {true, after("the list of files in "), (*View).listing, nil},
	Matches:     {true, after(""), (*View).matches, nil},
	Named:       {true, after(""), (*View).matches, nil},
	Passed:      {true, after("file "), (*View).content, nil},
	Nearest:     {false, after("file "), (*View).nearest, nil},
	Variable:    {false, after("environment variable "), (*View).variable, nil},
	Environment: {false, environmentNoun, (*View).environment, contrastNames},
	Interpreter: {false, func(string) string { return "the Python interpreter" }, (*View).interpreter, fromTo},
	Program:     {true, after("the Python interpreter's file "), (*View).content, nil},
	Module:      {true, moduleNoun, (*View).module, nil},
	Package:     {true, func(name string) string { return "package " + filepath.Base(name) }, (*View).installed, contrastVersions},
	Site:        {true, after("the set of .pth files in "), (*View).site, nil},
	Venv:        {true, after("the virtual environment "), (*View).venv, fromTo},
}

// fixedKinds are those of the interpreter and its environment. The code goes on using them as it first found them.
var fixedKinds = []Kind{Variable, Environment, Interpreter, Program, Module, Package, Site, Venv, Nearest}

func after(words string) func(string) string { return func(name string) string { return words + name } }

func fromTo(before, now string) string { return fmt.Sprintf("changed from %s to %s", before, now) }

func (s Subject) String() string {
	if kind, known := kinds[s.Kind]; known {
		return kind.noun(s.Name)
	}
	return string(s.Kind) + " " + s.Name
}

func digest(parts ...string) string {
	return fmt.Sprintf("%.16x", sha256.Sum256([]byte(strings.Join(parts, "\x00"))))
}

// IsData reports whether a subject of the kind is a path or a glob that the code itself chose.
func (k Kind) IsData() bool {
	return k == File || k == Status || k == Presence || k == Listing || k == Matches || k == Named
}
