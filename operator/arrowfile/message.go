package arrowfile

import (
	"encoding/binary"
	"errors"
	"io"
	"math"

	"github.com/reprise-flow/reprise/operator/typedfile"
)

// The members of the union MessageHeader in Message.fbs.
const (
	messageEnd = iota // the mark that ends a stream, which has no header
	messageSchema
	messageDictionary
	messageBatch
)

// continuation comes before a message's length, except in the oldest files.
const continuation = math.MaxUint32

var errCut = errors.New("it is cut short or still being written")

// input is an open file.
type input struct {
	r    io.ReaderAt
	size int64
}

// read returns some of the file's bytes.
func (in input) read(offset, length int64) ([]byte, error) {
	if offset < 0 || length < 0 || length > in.size-offset {
		return nil, errCut
	}
	data := make([]byte, length)
	_, err := io.ReadFull(io.NewSectionReader(in.r, offset, length), data)
	return data, err
}

// message is one message without its body, which lies in [body, end).
type message struct {
	kind      int
	header    table
	body, end int64
}

func (in input) message(offset int64) (m message, err error) {
	const kind, header, bodyLength = 1, 2, 3
	prefix, err := in.read(offset, max(4, min(8, in.size-offset)))
	if err != nil {
		return m, err
	}
	if offset += 4; binary.LittleEndian.Uint32(prefix) == continuation {
		if offset, prefix = offset+4, prefix[4:]; len(prefix) < 4 {
			return m, errCut
		}
	}
	length := int64(binary.LittleEndian.Uint32(prefix))
	if length == 0 {
		return message{kind: messageEnd, end: offset}, nil
	}
	encoded, err := in.read(offset, length)
	if err != nil {
		return m, err
	}
	t := rootTable(encoded)
	m = message{kind: t.byte(kind), header: t.child(header), body: offset + length}
	if size := t.long(bodyLength); size < 0 || size > in.size-m.body {
		return m, errCut
	} else if m.end = m.body + size; m.kind < messageSchema || m.kind > messageBatch {
		return m, typedfile.Damaged("a message is neither a schema, a dictionary nor a record batch")
	}
	return m, nil
}
