package spill

import (
	"crypto/rand"
	"os"
	"path/filepath"

	"golang.org/x/sys/windows"
)

// CreateNameless returns a file that is gone once it is closed, or its process has died.
func CreateNameless(dir string) (*os.File, error) {
	return os.OpenFile(filepath.Join(dir, "spill-"+rand.Text()), os.O_RDWR|os.O_CREATE|os.O_EXCL|windows.O_FILE_FLAG_DELETE_ON_CLOSE, 0o600)
}
