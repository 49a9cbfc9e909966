package warehouse

import (
	"encoding/binary"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/zeebo/xxh3"
	"google.golang.org/protobuf/proto"

	"github.com/reprise-flow/reprise/internal/files/disk"
	pb "github.com/reprise-flow/reprise/proto"
)

// This file holds the files of remembered calls. Their location has no manifest, and any number of runs add files to it.
//
// Each writer has a journal: numbered files, of which it replaces the last, whole, until that is large. So a folder and a bucket
// work alike, and no reader sees half of an entry. A file is a pb.CallsFile and then its checksum.

const (
	callsPrefix = "calls-"
	// callsPattern matches the name of a journal's file: when the journal began, a random part, and the file's number.
	callsPattern = callsPrefix + `\d{19}-[a-z2-7]{8}-\d{6,}\.bin`
	// largeCallsFile is the size from which a journal goes on in a new file.
	largeCallsFile = 256 << 10
)

// Journal adds entries to the remembered calls at a location.
type Journal struct {
	store  store
	prefix string
	number int
	// content is that of the last file, without its checksum.
	content []byte
}

// NewJournal returns a journal that has no file yet.
func (w *Warehouse) NewJournal(location string) *Journal {
	id := NewID(time.Now())
	return &Journal{store: w.store, prefix: path.Join(location, fmt.Sprintf("%s%019d-%s", callsPrefix, time.Now().UnixNano(), id[len(idTime):]))}
}

func (j *Journal) file(number int) string { return fmt.Sprintf("%s-%06d.bin", j.prefix, number) }

// FirstFile returns the name with which the journal begins in Journals.
func (j *Journal) FirstFile() string { return path.Base(j.file(0)) }

// Add writes an entry, and returns how many bytes that has added. With sync, the journal's last file is durable on return.
// After an error, the journal must not be used again.
func (j *Journal) Add(entry *pb.CallsEntry, sync bool) (added int64, err error) {
	if len(j.content) >= largeCallsFile {
		j.number++
		j.content = nil
	}
	before := len(j.content)
	if before == 0 {
		added = sumSize
		if err := j.store.makeFolder(path.Dir(j.prefix)); err != nil {
			return 0, err
		}
	}
	// Protobuf reads messages that follow each other as one.
	if j.content, err = (proto.MarshalOptions{}).MarshalAppend(j.content, &pb.CallsFile{Entries: []*pb.CallsEntry{entry}}); err != nil {
		return 0, err
	}
	file := binary.LittleEndian.AppendUint64(j.content, xxh3.Hash(j.content))
	return added + int64(len(j.content)-before), j.store.write(j.file(j.number), file, sync || len(j.content) >= largeCallsFile)
}

// Journals returns the names of each journal's files at a location. The oldest journal comes first.
func (w *Warehouse) Journals(location string) (journals [][]string, err error) {
	found, err := w.store.list(location)
	slices.Sort(found.files)
	last := ""
	for _, name := range found.files {
		if !strings.HasPrefix(name, callsPrefix) || !strings.HasSuffix(name, ".bin") || !resultFile().MatchString(name) {
			continue
		}
		if journal := name[:strings.LastIndexByte(name, '-')]; journal != last {
			journals, last = append(journals, nil), journal
		}
		journals[len(journals)-1] = append(journals[len(journals)-1], name)
	}
	return journals, err
}

// ReadCalls returns the entries in file number i of a journal, and the file's size. Entries depend on those before them, so a
// file that follows a missing one is damaged too.
func (w *Warehouse) ReadCalls(location string, journal []string, i int) (_ []*pb.CallsEntry, size int64, _ error) {
	name := journal[i]
	text, err := w.store.read(path.Join(location, name))
	if disk.IsAbsent(err) || !strings.HasSuffix(name, fmt.Sprintf("-%06d.bin", i)) {
		return nil, 0, damaged("%s, or a file before it, is gone", name)
	} else if err != nil {
		return nil, 0, err
	}
	var file pb.CallsFile
	end := len(text) - sumSize
	if end < 0 || xxh3.Hash(text[:end]) != binary.LittleEndian.Uint64(text[end:]) || proto.Unmarshal(text[:end], &file) != nil {
		return nil, 0, damaged("%s fails its checksum", name)
	}
	return file.Entries, int64(len(text)), nil
}

// RemoveCalls deletes some of a journal's files, the last first.
func (w *Warehouse) RemoveCalls(location string, names []string) error {
	for _, name := range slices.Backward(names) {
		if err := w.store.remove(path.Join(location, name)); err != nil {
			return err
		}
	}
	return nil
}
