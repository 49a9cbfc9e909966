// Package edit reads an editing sequence: a folder of files, and in its edits.txt the changes that a user makes to them
// in turn. Blank lines divide the edits:
//
//	end: show fifty rows
//	in workflow.yaml
//	- count: 20
//	+ count: 50
//
//	undo: show twenty again
//
// The first line gives an edit's place and its purpose. In each named file, the text of the - lines must occur once, and
// becomes that of the + lines. An undo takes back the edit before it. An error names the folder and the edit.
package edit
