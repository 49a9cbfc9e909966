//go:build linux && !race

package main

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/reprise-flow/reprise/internal/testkit"
)

// The project's files become a repository with a tag, so the test holds for uncommitted work too. With GOFLAGS and
// CGO_ENABLED as a release has them, both builds share Go's cache.
const installs = `
mkdir origin && tar -C "$CHECKOUT" --exclude=.git --exclude=./benchmarks --exclude=./dist --exclude=./reprise -c . | tar -C origin -x
git -C origin init -q && git -C origin add -A
git -C origin -c user.name=test -c user.email=test@example.org commit -qm all && git -C origin tag v0.9.9
git clone -q "file://$PWD/origin" clone

(cd clone && GOBIN=$OLDPWD/bin GOFLAGS="$GOFLAGS -trimpath -buildvcs=true" CGO_ENABLED=0 go install ./cmd/reprise)
mkdir elsewhere && cp clone/examples/sales.yaml elsewhere
bin/reprise plan clone/examples/sales.yaml >/dev/null

(cd clone && "$RELEASE" -targets "linux/$ARCH" && cd dist && sha256sum -c SHA256SUMS)
tar -xzf clone/dist/*.tar.gz && mv "reprise_v0.9.9_linux_$ARCH" unpacked
mv clone/dist/*.whl . && rm -rf origin clone

(cd elsewhere && ../bin/reprise version && ../bin/reprise run sales.yaml)
(cd unpacked && find . -name .reprise -o -path "./licenses/*/memberlist/*" -o -name tutorial.md && ./reprise version && ./reprise run examples/sales.yaml)
`

func TestInstalledProgramRunsTheExample(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		testkit.Lacks(t, "git on the PATH")
	}
	dir := t.TempDir()
	if out, err := exec.CommandContext(t.Context(), "go", "build", "-buildvcs=false", "-o", dir).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	script := exec.CommandContext(t.Context(), "sh", "-ec", installs)
	script.Dir, script.Env = dir, append(os.Environ(), "CHECKOUT="+testkit.Root(t), "RELEASE="+filepath.Join(dir, "release"), "ARCH="+runtime.GOARCH,
		"REPRISE_WAREHOUSE=", "REPRISE_CATALOG=", "REPRISE_CLUSTER=", "GIT_CONFIG_GLOBAL=/dev/null")
	out, err := script.CombinedOutput()
	for part, times := range map[string]int{
		"reprise v0.9.9 (": 2, "Ran 12 of 12 steps": 2, "Lisbon": 2, ".tar.gz: OK": 1, ".whl: OK": 1, "./docs/tutorial.md": 1, "memberlist/LICENSE": 1, "/.reprise": 0,
	} {
		if got := strings.Count(string(out), part); err != nil || got != times {
			t.Fatalf("%v, with %q %d times in\n%s", err, part, got, out)
		}
	}
	t.Run("wheel", func(t *testing.T) { checkWheel(t, dir) })
}

func TestZipHoldsItsMembersInOneFolder(t *testing.T) {
	want, _ := os.ReadFile("pack.go")
	content, err := packZip("top", []member{{"docs/a.txt", "pack.go", 0o644}})
	if err != nil {
		t.Fatal(err)
	}
	archive, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		t.Fatal(err)
	}
	if got, err := fs.ReadFile(archive, "top/docs/a.txt"); err != nil || !bytes.Equal(got, want) {
		t.Errorf("it holds %.40q: %v", got, err)
	}
}
