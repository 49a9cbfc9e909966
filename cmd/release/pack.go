package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"os"
	"path"
	"time"
)

// copyAll writes each member to what create opens for it.
func copyAll(members []member, create func(m member, size int) (io.Writer, error)) error {
	for _, m := range members {
		content, err := os.ReadFile(m.from)
		if err != nil {
			return err
		}
		w, err := create(m, len(content))
		if err != nil {
			return err
		}
		if _, err := w.Write(content); err != nil {
			return err
		}
	}
	return nil
}

func packTar(folder string, members []member) ([]byte, error) {
	var out bytes.Buffer
	zipped := gzip.NewWriter(&out)
	w := tar.NewWriter(zipped)
	err := copyAll(members, func(m member, size int) (io.Writer, error) {
		return w, w.WriteHeader(&tar.Header{Name: path.Join(folder, m.name), Mode: int64(m.mode), Size: int64(size), ModTime: time.Now().Truncate(time.Second)})
	})
	err = errors.Join(err, w.Close(), zipped.Close())
	return out.Bytes(), err
}

func packZip(folder string, members []member) ([]byte, error) {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	err := copyAll(members, func(m member, _ int) (io.Writer, error) {
		return w.CreateHeader(&zip.FileHeader{Name: path.Join(folder, m.name), Method: zip.Deflate, Modified: time.Now()})
	})
	err = errors.Join(err, w.Close())
	return out.Bytes(), err
}
