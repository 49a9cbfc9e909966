package textfile

import (
	"archive/zip"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"
)

// The fixed part of a member's header ends with the lengths of its name and extra field. Its data follows those.
const zipHeaderSize, zipEncrypted = 30, 1

// openZip reads the one file that a zip archive holds. Folders, hidden files and what macOS adds do not count.
func openZip(file io.Reader) (io.Reader, error) {
	if source, ok := file.(Source); ok {
		file = source.Reader
	}
	whole, ok := file.(*io.SectionReader)
	if !ok {
		return nil, errors.New("a zip archive cannot be read as a stream; unpack it first")
	}
	archive, err := zip.NewReader(whole, whole.Size())
	if err != nil {
		return nil, damaged("zip", err)
	}
	var members []*zip.File
	for _, f := range archive.File {
		if !f.FileInfo().IsDir() && !strings.HasPrefix(f.Name, "__MACOSX/") && !strings.HasPrefix(path.Base(f.Name), ".") {
			members = append(members, f)
		}
	}
	switch {
	case len(members) == 0:
		return nil, errors.New("the zip archive holds no file")
	case len(members) > 1:
		return nil, fmt.Errorf("the zip archive holds %d files, such as %q and %q, and only one can be read; unpack it first",
			len(members), members[0].Name, members[1].Name)
	case members[0].Flags&zipEncrypted != 0:
		return nil, errors.New("the zip archive is encrypted; unpack it first")
	case !listsFirstMember(archive, whole):
		return nil, errors.New("the zip archive begins with a file that it does not list, as when several are joined; unpack it first")
	}
	content, err := members[0].Open() // It holds nothing but memory, and so needs no closing.
	if errors.Is(err, zip.ErrAlgorithm) {
		return nil, fmt.Errorf("the zip archive is compressed by method %d, and only deflate can be read; unpack it first", members[0].Method)
	} else if err != nil {
		return nil, damaged("zip", err)
	}
	return content, nil
}

// listsFirstMember reports whether an archive's directory has the member at the start of its file.
func listsFirstMember(archive *zip.Reader, file io.ReaderAt) bool {
	var header [zipHeaderSize]byte
	if _, err := file.ReadAt(header[:], 0); err != nil {
		return false
	}
	lengths := header[zipHeaderSize-4:]
	first := zipHeaderSize + int64(binary.LittleEndian.Uint16(lengths)) + int64(binary.LittleEndian.Uint16(lengths[2:]))
	for _, f := range archive.File {
		if offset, err := f.DataOffset(); err == nil && offset == first {
			return true
		}
	}
	return false
}
