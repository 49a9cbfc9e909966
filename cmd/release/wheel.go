package main

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"encoding/csv"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"
)

// platformTags says on which systems pip may install each target's wheel. The program is linked statically, so on Linux it
// suits any C library. Go needs macOS 12.
var platformTags = map[string][]string{
	"linux/amd64":   {"manylinux2014_x86_64", "manylinux_2_17_x86_64", "musllinux_1_1_x86_64"},
	"linux/arm64":   {"manylinux2014_aarch64", "manylinux_2_17_aarch64", "musllinux_1_1_aarch64"},
	"darwin/amd64":  {"macosx_12_0_x86_64"},
	"darwin/arm64":  {"macosx_12_0_arm64"},
	"windows/amd64": {"win_amd64"},
	"windows/arm64": {"win_arm64"},
}

// metadata is the head of METADATA, with a place for the version.
const metadata = `Metadata-Version: 2.4
Name: reprise
Version: %s
Summary: Run data workflows and SQL, and on each later run only what has changed
Classifier: Programming Language :: Python :: 3
Classifier: Typing :: Typed
Requires-Python: >=3.9
Requires-Dist: pyarrow
Provides-Extra: pandas
Requires-Dist: pandas; extra == "pandas"
Provides-Extra: polars
Requires-Dist: polars; extra == "polars"
Description-Content-Type: text/markdown
`

const (
	packageFolder = "python/reprise"
	// versionFile is written anew for each wheel.
	versionFile = packageFolder + "/_version.py"
	description = "docs/python-package.md"
	entryPoints = "[console_scripts]\nreprise = reprise.__main__:main\n"
)

// wheel packs the Python package with the program inside it, in the format of PEP 427.
func (b build) wheel(platforms []string) (product, error) {
	sources, err := tracked(packageFolder, ":!"+versionFile)
	if err != nil {
		return product{}, err
	}
	about, err := os.ReadFile(description)
	if err != nil {
		return product{}, err
	}
	version := pythonVersion(b.version)
	w := newWheelWriter("reprise-" + version + ".dist-info")
	for _, m := range sources {
		w.copy(strings.TrimPrefix(m.name, "python/"), m)
	}
	w.write("reprise/_version.py", 0o644, fmt.Appendf(nil, "__version__ = %q\n", version))
	w.copy("reprise/bin/"+b.program.name, b.program)

	head := fmt.Appendf(nil, metadata, version)
	for _, m := range append([]member{{"LICENSE", "LICENSE", 0o644}}, b.licences...) {
		name := strings.TrimPrefix(m.name, "licenses/")
		head = fmt.Appendf(head, "License-File: %s\n", name)
		w.copy(path.Join(w.info, "licenses", name), m)
	}
	w.write(w.info+"/METADATA", 0o644, slices.Concat(head, []byte("\n"), about))
	tags := []byte("Wheel-Version: 1.0\nGenerator: reprise-release\nRoot-Is-Purelib: false\n")
	for _, platform := range platforms {
		tags = fmt.Appendf(tags, "Tag: py3-none-%s\n", platform)
	}
	w.write(w.info+"/WHEEL", 0o644, tags)
	w.write(w.info+"/entry_points.txt", 0o644, []byte(entryPoints))
	content, err := w.close()
	return product{fmt.Sprintf("reprise-%s-py3-none-%s.whl", version, strings.Join(platforms, ".")), content}, err
}

// wheelWriter writes a zip file that ends with a RECORD of its files. It keeps any errors for close.
type wheelWriter struct {
	// info is the name of the dist-info folder.
	info   string
	out    bytes.Buffer
	zip    *zip.Writer
	record [][]string
	err    error
}

func newWheelWriter(info string) *wheelWriter {
	w := &wheelWriter{info: info}
	w.zip = zip.NewWriter(&w.out)
	return w
}

func (w *wheelWriter) copy(name string, m member) {
	content, err := os.ReadFile(m.from)
	w.err = errors.Join(w.err, err)
	w.write(name, m.mode, content)
}

func (w *wheelWriter) write(name string, mode os.FileMode, content []byte) {
	header := &zip.FileHeader{Name: name, Method: zip.Deflate, Modified: time.Now()}
	header.SetMode(mode)
	file, err := w.zip.CreateHeader(header)
	if err == nil {
		_, err = file.Write(content)
	}
	w.err = errors.Join(w.err, err)
	sum := sha256.Sum256(content)
	w.record = append(w.record, []string{name, "sha256=" + base64.RawURLEncoding.EncodeToString(sum[:]), strconv.Itoa(len(content))})
}

func (w *wheelWriter) close() ([]byte, error) {
	name := w.info + "/RECORD"
	var record bytes.Buffer
	err := csv.NewWriter(&record).WriteAll(append(w.record, []string{name, "", ""}))
	w.write(name, 0o644, record.Bytes())
	err = errors.Join(w.err, err, w.zip.Close())
	return w.out.Bytes(), err
}
