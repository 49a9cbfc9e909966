package python

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/ipc"

	"github.com/reprise-flow/reprise/internal/vec"
)

// A process is first sent the bridge's modules, and answers with the greeting. From then on both sides send only
// frames, each with a kind, a number, a size, the number of its call if it has one, and a payload.
const (
	greeting   = "reprise bridge ready\n"
	headerSize = 25

	frameSetup  = 'S' // to Python: the operator's settings and code
	frameTable  = 'T' // to Python: an Arrow stream for the one of `inputs` that has the call's number; an empty one ends them all
	frameCall   = 'C' // to Python: the last rows of a call, if any
	frameAnswer = 'A' // to Python: the note has been taken; the number answers it
	frameEnd    = 'E' // to Python: exit
	frameRows   = 'R' // either way: rows of a call that has more
	frameNote   = 'N' // from Python: a verb and names, divided by zero bytes
	frameWarm   = 'W' // from a spare: it awaits another frameSetup; its modules' files, divided by zero bytes
	frameReady  = 'Y' // from Python: the code has been loaded
	frameDone   = 'D' // from Python: the last rows of a call, if any; the number counts the input rows that it got through
	frameRaised = 'X' // from Python: a call has failed; the number is frameDone's, and explainRaised reads the payload
	frameFailed = 'F' // from Python: why it cannot go on
)

type header struct {
	kind               byte
	number, size, call uint64
}

// sender writes frames, whose rows together make one Arrow stream. Any goroutine may use it.
type sender struct {
	mutex sync.Mutex
	pipe  io.Writer
	// schema is that of the rows, if any are sent.
	schema  *arrow.Schema
	frame   bytes.Buffer
	records *ipc.Writer
}

// send writes a frame whose payload is some bytes, and then a batch unless that is nil.
func (s *sender) send(h header, payload []byte, batch *vec.Batch) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.frame.Reset()
	s.frame.Write(make([]byte, headerSize))
	s.frame.Write(payload)
	if batch != nil {
		record, err := vec.ToArrow(s.schema, batch)
		if err != nil {
			return err
		}
		if s.records == nil {
			s.records = ipc.NewWriter(&s.frame, ipc.WithSchema(s.schema))
		}
		if err := s.records.Write(record); err != nil {
			return err
		}
	}
	frame := s.frame.Bytes()
	frame[0] = h.kind
	binary.LittleEndian.PutUint64(frame[1:], h.number)
	binary.LittleEndian.PutUint64(frame[17:], h.call)
	binary.LittleEndian.PutUint64(frame[9:], uint64(len(frame)-headerSize))
	_, _ = s.pipe.Write(frame) // if the process has ended, reading tells why
	return nil
}

// receiver reads frames.
type receiver struct {
	pipe   *bufio.Reader
	schema vec.Schema
}

// greet passes on what a launcher or the interpreter printed before the bridge had started.
func (r *receiver) greet(log func(...string)) error {
	for {
		line, err := r.pipe.ReadString('\n')
		if line == greeting {
			return nil
		}
		line = strings.TrimRight(line, "\r\n")
		if line != "" {
			log(line)
		}
		if err != nil {
			return err
		}
	}
}

func (r *receiver) header() (header, error) {
	var h [headerSize]byte
	_, err := io.ReadFull(r.pipe, h[:])
	return header{h[0], binary.LittleEndian.Uint64(h[1:]), binary.LittleEndian.Uint64(h[9:]), binary.LittleEndian.Uint64(h[17:])}, err
}

func (r *receiver) text(h header) (string, error) {
	var text strings.Builder
	_, err := io.CopyN(&text, r.pipe, int64(h.size))
	return text.String(), err
}

// rows reads a frame's rows. The payload starts with a number for each column: the index of the column of given that it
// repeats unchanged, or -1. An Arrow stream of the columns marked -1 follows.
func (r *receiver) rows(h header, given *vec.Batch) (*vec.Batch, error) {
	if h.size == 0 {
		return vec.Empty(r.schema, r.schema.All()), nil
	}
	origins := make([]int32, len(r.schema))
	sent := r.schema.None()
	err := binary.Read(r.pipe, binary.LittleEndian, origins)
	if err != nil {
		return nil, err
	}
	for i, origin := range origins {
		sent[i] = origin < 0
	}
	rows := &vec.Batch{Cols: make([]*vec.Vector, len(origins))}
	if slices.Contains(sent, true) {
		if rows, err = vec.Decode(r.pipe, sent); err != nil {
			return nil, err
		}
	}
	for i, origin := range origins {
		if origin >= 0 {
			rows.Cols[i] = given.Cols[origin]
			rows.Rows = given.Rows
		}
	}
	return rows, nil
}
