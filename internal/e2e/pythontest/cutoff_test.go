//go:build unix

package pythontest

import "testing"

// newLive returns a project whose source runs each time, and gives the words of a file in lower case. The source and p also run
// some statements.
func newLive(t *testing.T, inSource, inP string) *project {
	t.Parallel()
	return newProject(t, `
		live: {type: python, file: f.py, function: live, returns: {w: text}}
		p: {type: python, input: live, mode: table, file: f.py, function: below}`, "words", "a b", "f.py", `
		import time
		def live():
			time.time(); `+inSource+`
			return {"w": open("words").read().lower().split()}
		def below(table):
			open("calls", "a").write("p"); `+inP+`
			return table`)
}

func TestALiveSourceThatGivesTheSameRowsSparesTheCodeBelow(t *testing.T) {
	p := newLive(t, "pass", `open("made", "w").write(str(table.num_rows))`)
	p.run()
	p.write("words", "A B", "made", "edited")
	p.wantIn(p.run().CutOff, "live gave the same rows as before, so 1 step was reused")
	p.wantFile("made", "2")
	p.run()
	p.wantRows("p", "w a b")
	p.wantFile("calls", "p")

	p.write("words", "a b c")
	p.run()
	p.wantRows("p", "w a b c")
	p.wantFile("calls", "pp")
}

func TestCodeBelowRunsIfAFileFromTheSourceHasChanged(t *testing.T) {
	p := newLive(t, `open("raw", "w").write(open("words").read())`, `open("made", "w").write(open("raw").read())`)
	p.run()
	p.write("words", "A B")
	p.run()
	p.wantFile("made", "A B")
	p.run()
	p.wantFile("calls", "pp")
}

func TestWhatCodeBelowALiveSourceAppendsIsNotLost(t *testing.T) {
	p := newLive(t, `open("report", "w").write("head ")`, `open("report", "a").write("body")`)
	for range 3 {
		p.run()
		p.wantFile("report", "head body")
	}
}
