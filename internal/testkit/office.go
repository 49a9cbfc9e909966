package testkit

import (
	"os/exec"
	"path/filepath"
	"testing"
)

// LibreOffice returns a function that has LibreOffice open some files and save them in a format, in a new folder that it
// returns. Without the program the test is skipped, except in CI.
func LibreOffice(t testing.TB) (convert func(format string, files ...string) string) {
	t.Helper()
	if _, err := exec.LookPath("soffice"); err != nil {
		Lacks(t, "LibreOffice Calc, as soffice")
	}
	// With a profile of its own, it neither joins a running LibreOffice nor changes the user's settings.
	profile := "-env:UserInstallation=file://" + filepath.ToSlash(t.TempDir())
	return func(format string, files ...string) string {
		t.Helper()
		dir := t.TempDir()
		office := exec.CommandContext(t.Context(), "soffice", append([]string{profile, "--headless", "--convert-to", format, "--outdir", dir}, files...)...)
		office.Env = append(office.Environ(), "LC_ALL=C.UTF-8")
		out, err := office.CombinedOutput()
		if saved, _ := filepath.Glob(filepath.Join(dir, "*")); err != nil || len(saved) != len(files) {
			t.Fatalf("LibreOffice saved %d of %d files: %v\n%s", len(saved), len(files), err, out)
		}
		return dir
	}
}
