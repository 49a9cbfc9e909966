package node_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/reprise-flow/reprise/client"
	"github.com/reprise-flow/reprise/storage/warehouse"
)

// withOwnMounts runs the test again in a process that may mount file systems which no other sees.
func withOwnMounts(t *testing.T, test func()) {
	const inside = "REPRISE_TEST_OWN_MOUNTS"
	if os.Getenv(inside) != "" {
		test()
		return
	}
	command := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
	command.Env = append(os.Environ(), inside+"=1")
	command.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	output, err := command.CombinedOutput()
	if _, ran := errors.AsType[*exec.ExitError](err); ran {
		t.Errorf("%s", output)
	} else if err != nil || strings.Contains(string(output), "--- SKIP") {
		t.Skipf("this system allows no mounts in a user namespace: %v %s", err, output)
	}
}

// smallDisk returns a folder with room for so many MiB.
func smallDisk(t *testing.T, size int) string {
	dir := t.TempDir()
	if err := syscall.Mount("tmpfs", dir, "tmpfs", 0, fmt.Sprintf("size=%dm", size)); err != nil {
		t.Skipf("cannot mount: %v", err)
	}
	t.Cleanup(func() { _ = syscall.Unmount(dir, syscall.MNT_DETACH) })
	return dir
}

// fillDisk leaves no byte free, and starts the project's node again.
func (p *project) fillDisk() {
	p.must(p.node.Close())
	p.takeAllRoom()
	p.start()
}

func (p *project) takeAllRoom() {
	file, err := os.CreateTemp(p.dir, "filler")
	p.must(err)
	for err == nil {
		_, err = file.Write(make([]byte, 4096))
	}
	if p.must(file.Close()); !errors.Is(err, syscall.ENOSPC) {
		p.Fatal(err)
	}
}

// withOldResults returns a project on a full disk, which holds six results of 1 MB from a workflow and parameter n.
func withOldResults(t *testing.T, operators string) *project {
	p := &project{T: t, dir: smallDisk(t, 24), hooks: &hooks{}}
	p.withServices()
	p.edit(operators + "\nparams: {n: 1}")
	for n := range 6 {
		p.runAndRelease(setN(125_000 + n))
	}
	return p
}

const (
	oldRanges = "r: {type: range, count: $n}"
	oldCalls  = "r: {type: range, count: $n}\nask: {type: paid, input: r, service: first}"
)

func (p *project) savedOf(port string) int {
	return len(slices.DeleteFunc(p.saved(), func(r client.SavedResult) bool { return r.Port != port }))
}

func TestUnneededResultsMakeRoomOnAFullDisk(t *testing.T) {
	for name, c := range map[string]struct {
		operators string
		check     func(*project, *client.Report)
	}{
		"result": {"new: {type: range, count: 300000}", func(p *project, _ *client.Report) {
			if rows := p.lines("new", true); len(rows) != 300000 || rows[299999] != "299999" {
				p.Errorf("there are %d rows", len(rows))
			}
		}},
		"writer": {"new: {type: range, count: 300000, save: false}\nw: {type: write_csv, input: new, path: sub/out.csv}", func(p *project, _ *client.Report) {
			for i, line := range strings.Fields(p.read("sub/out.csv"))[1:300001] {
				if line != fmt.Sprint(i) {
					p.Fatalf("row %d is %s", i, line)
				}
			}
		}},
		"spill": {"new: {type: range, count: 100000}\nd: {type: distinct, input: new}\nn: {type: aggregate, input: d, columns: {n: count(*)}}",
			func(p *project, report *client.Report) {
				p.wantSpilled(report, true, "d/final")
				p.wantRows("n", "n 100000")
			}},
		"catalog": {"new: {type: range, count: 1}", func(p *project, _ *client.Report) { p.wantRows("new", "i 0") }},
	} {
		t.Run(name, func(t *testing.T) {
			withOwnMounts(t, func() {
				p := withOldResults(t, oldRanges)
				p.edit(c.operators)
				p.fillDisk()
				if p.plan(client.Options{}); p.savedOf("r.out") != 6 {
					t.Error("a plan has evicted results")
				}
				report := p.runWith(client.Options{Workers: 2, Memory: 1 << 20})
				if c.check(p, report); len(report.Warnings) > 0 {
					t.Errorf("the run warns %q", report.Warnings)
				}
				checked, err := p.client.Verify(t.Context(), p.flow)
				if p.must(err); slices.ContainsFunc(checked, func(r client.SavedResult) bool { return !r.Usable }) {
					t.Errorf("the catalog has %+v", checked)
				}
				if left := p.savedOf("r.out"); left < 2 || left == 6 {
					t.Errorf("%d of 6 old results are left", left)
				}
			})
		})
	}
}

func TestPaidResultsGoLastOnAFullDisk(t *testing.T) {
	withOwnMounts(t, func() {
		p := withOldResults(t, oldCalls+"\nfree: {type: filter, input: r, where: i >= 0}")
		p.edit("new: {type: range, count: $n}\nparams: {n: 1}")
		p.fillDisk()
		if report := p.runAndRelease(setN(250_000)); p.savedOf("ask.out") != 6 || len(report.Warnings) > 0 {
			t.Errorf("%d paid results are left, and the run warns %q", p.savedOf("ask.out"), report.Warnings)
		}

		// A copy that the run can do without takes the place of none.
		p.edit("new: {type: range, count: 900000, save: true}\nn: {type: aggregate, input: new, columns: {n: count(*)}}")
		p.wantIn(strings.Join(p.runAndRelease(client.Options{Workers: 1}).Warnings, "\n"), "new.out was not saved")
		if left := p.savedOf("ask.out"); left != 6 {
			t.Errorf("%d paid results are left", left)
		}

		p.edit("new: {type: range, count: 900000}")
		warnings := p.runAndRelease(client.Options{}).Warnings
		p.wantIn(strings.Join(warnings, "\n"), "ask.out", "the disk was full")
		if left := p.savedOf("ask.out"); left != 6-len(warnings) || left < 2 {
			t.Errorf("%d paid results are left, and the run warns %q", left, warnings)
		}
	})
}

func TestFullDiskSparesTheLatestRunAndOtherDisks(t *testing.T) {
	withOwnMounts(t, func() {
		p := withOldResults(t, oldCalls+"\nn: {type: aggregate, input: ask, columns: {n: count(*)}}")
		paid := p.read("flow.yaml")
		p.edit("new: {type: range, count: 900000, save: false}\nw: {type: write_csv, input: new, path: " + smallDisk(t, 1) + "/out.csv}")
		p.wantFailure(client.Options{}, syscall.ENOSPC.Error())
		if left := p.savedOf("ask.out"); left != 6 {
			t.Errorf("%d results are left after another disk was full", left)
		}

		p.edit("new: {type: range, count: 9000000}")
		p.wantFailure(client.Options{}, "reprise cache evict")
		p.write("flow.yaml", paid)
		p.load()
		for n := range 5 {
			p.wantIn(p.step(p.plan(setN(125_000+n)), "ask").Reason, "the disk was full")
		}
		p.change("count(*)", "count(i)")
		p.wantRan(p.runWith(setN(125_005)), "n/partial n/final")
	})
}

func TestCommandsFreeAFullDisk(t *testing.T) {
	for name, c := range map[string]struct {
		free func(*project)
		left int
	}{
		"evict": {func(p *project) { p.evict() }, 0},
		"trim":  {func(p *project) { p.trim(2_500_000) }, 2},
	} {
		t.Run(name, func(t *testing.T) {
			withOwnMounts(t, func() {
				p := withOldResults(t, oldCalls)
				p.fillDisk()
				c.free(p)
				if left := p.savedOf("ask.out"); left != c.left {
					t.Errorf("%d results are left", left)
				}
				p.wantLocations(c.left)
			})
		})
	}
}

// onSmallDisk returns a copy of a project there, whose node has not started.
func onSmallDisk(t *testing.T, from string) *project {
	p := &project{T: t, dir: smallDisk(t, 8), hooks: &hooks{}}
	p.must(os.CopyFS(p.dir, os.DirFS(from)))
	p.load()
	return p
}

func (p *project) makeReadOnly() {
	p.must(syscall.Mount("", p.dir, "", syscall.MS_REMOUNT|syscall.MS_RDONLY, ""))
}

func TestReadOnlyWarehouse(t *testing.T) {
	for name, prepare := range map[string]func(original *project) (without string){
		"closed":                  func(p *project) string { p.must(p.node.Close()); return "" },
		"with_a_log":              func(*project) string { return "" },
		"with_a_log_and_no_index": func(*project) string { return warehouse.CatalogName + "-shm" },
	} {
		t.Run(name, func(t *testing.T) {
			withOwnMounts(t, func() {
				original := newProject(t, ofAFile)
				original.write("in.csv", "n\n4\n")
				original.run()
				without := prepare(original)
				p := onSmallDisk(t, original.dir)
				if without != "" {
					p.must(os.Remove(filepath.Join(p.warehouse(), without)))
				}
				p.makeReadOnly()
				p.start()
				p.wantRows("in", "n 4")
				p.wantRan(p.plan(client.Options{}), "")
				p.wantSaved("in.out")
				p.wantRuns(1)
				_, err := p.try(client.Options{})
				p.wantIn(fmt.Sprint(err), "read-only", "--warehouse")
				_, err = p.client.Evict(t.Context(), p.flow)
				p.wantIn(fmt.Sprint(err), "read-only")
				p.wantSaved("in.out")
			})
		})
	}
}

func TestWarehouseOfVersion1IsReadWhereItCannotBeMigrated(t *testing.T) {
	for name, obstruct := range map[string]func(*project){"read-only": (*project).makeReadOnly, "full": (*project).takeAllRoom} {
		t.Run(name, func(t *testing.T) {
			withOwnMounts(t, func() {
				p := onSmallDisk(t, "testdata/warehouses/1")
				p.types = openFixture(t, "").types
				p.config.Warehouse = p.path("warehouse")
				obstruct(p)
				p.start()
				p.wantLines("result", false, strings.Split(strings.TrimSpace(p.read("result.csv")), "\n")[1:])
				p.wantRan(p.plan(client.Options{}), "")
				if !slices.ContainsFunc(p.saved(), func(r client.SavedResult) bool { return r.Port == "draw.out" && r.Usable }) {
					t.Errorf("it lists %+v", p.saved())
				}
			})
		})
	}
}
