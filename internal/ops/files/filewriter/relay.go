package filewriter

import (
	"bytes"
	"fmt"
	"slices"
	"sync"

	"github.com/reprise-flow/reprise/internal/files/atomicfile"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/vec"
)

// This file holds how several nodes write one folder. Each sorts and encodes the partitions that it has got, and sends their bytes
// to the controller's node, which alone touches the folder. So the others need not see it, and one that wakes late can change nothing.

const (
	// controllerNode is the number of the controller's node among the step's.
	controllerNode = 0
	// relayBytes is the most of its files that a node sends in one round.
	relayBytes = 2 << 20
)

// The columns of the batches that carry files. A row is a piece of one.
const (
	fileColumn = iota
	bytesColumn
	isLastColumn
)

// relay is the destination of a worker that is one of several.
type relay struct {
	task *ops.Task
	// pieces are those that have not been sent.
	pieces *vec.Batch
	// encoded is what has been made of the present file and is in no piece yet.
	encoded lockedBuffer

	// The rest is for the controller's node. drafts has the files that have come in part, of which each node has at most one.
	folder *publisher
	drafts map[string]atomicfile.Draft
}

// lockedBuffer takes writes from a packer's goroutines.
type lockedBuffer struct {
	sync.Mutex
	data bytes.Buffer
}

func (b *lockedBuffer) Write(data []byte) (int, error) {
	b.Lock()
	defer b.Unlock()
	return b.data.Write(data)
}

// moveTo appends up to so many bytes to a vector as one value, and reports whether any are left.
func (b *lockedBuffer) moveTo(values *vec.Vector, most int) (more bool) {
	b.Lock()
	defer b.Unlock()
	values.AppendBytes(b.data.Next(most))
	return b.data.Len() > 0
}

func (b *lockedBuffer) size() int {
	b.Lock()
	defer b.Unlock()
	return b.data.Len()
}

func newRelay(t *ops.Task, folder *publisher) *relay {
	return &relay{task: t, pieces: noPieces(), folder: folder, drafts: map[string]atomicfile.Draft{}}
}

func noPieces() *vec.Batch {
	return &vec.Batch{Cols: []*vec.Vector{vec.New(vec.Text, 0), vec.New(vec.Bytes, 0), vec.New(vec.Boolean, 0)}}
}

// exchange is one round in which a batch goes from each node to the controller's.
func (r *relay) exchange(b *vec.Batch, more bool, take func(*vec.Batch) error) (anyMore bool, err error) {
	byNode := make([][]*vec.Batch, r.task.Peers.Nodes())
	if b.Rows > 0 {
		byNode[controllerNode] = []*vec.Batch{b}
	}
	return r.task.Exchange(byNode, more, take)
}

// begin waits until the input has ended on all nodes, and has the controller's claim all of their files.
func (r *relay) begin(files []string) error {
	names := vec.New(vec.Text, 0)
	for _, file := range files {
		names.AppendBytes([]byte(file))
	}
	var all []string
	_, err := r.exchange(&vec.Batch{Cols: []*vec.Vector{names}, Rows: len(files)}, false, func(b *vec.Batch) error {
		for row := range b.Rows {
			all = append(all, string(b.Cols[fileColumn].At(row)))
		}
		return checkCount(len(all))
	})
	if err != nil || r.task.Peers.Self != controllerNode {
		return err
	}
	slices.Sort(all)
	for i := 1; i < len(all); i++ {
		if all[i] == all[i-1] {
			return fmt.Errorf("the rows of %s have gone to two nodes; give the writer `workers: 1`", all[i])
		}
	}
	return r.folder.begin(all)
}

func (r *relay) put(file string, format Format, rows feed) error {
	err := encode(&r.encoded, file, format, func(take func(*vec.Batch) error) error {
		return rows(func(b *vec.Batch) error {
			err := take(b)
			for err == nil && r.encoded.size() >= relayBytes {
				_, err = r.cut(file, false)
			}
			return err
		})
	})
	for more := true; more && err == nil; {
		more, err = r.cut(file, true)
	}
	return err
}

// cut makes a piece of what has been encoded, and sends the pieces if they fill a round. It reports whether bytes are left.
func (r *relay) cut(file string, ended bool) (more bool, err error) {
	cols := r.pieces.Cols
	more = r.encoded.moveTo(cols[bytesColumn], relayBytes)
	cols[fileColumn].AppendBytes([]byte(file))
	cols[isLastColumn].AppendBool(ended && !more)
	r.pieces.Rows++
	if r.pieces.Size() >= relayBytes {
		_, err = r.send(true)
	}
	return more, err
}

func (r *relay) send(more bool) (anyMore bool, err error) {
	pieces := r.pieces
	r.pieces = noPieces()
	return r.exchange(pieces, more, r.receive)
}

// receive writes one node's pieces on the controller's.
func (r *relay) receive(pieces *vec.Batch) error {
	for row := range pieces.Rows {
		file := string(pieces.Cols[fileColumn].At(row))
		if err := r.write(file, pieces.Cols[bytesColumn].At(row), pieces.Cols[isLastColumn].Bools[row]); err != nil {
			return inFile(file, err)
		}
	}
	return nil
}

func (r *relay) write(file string, piece []byte, isLast bool) (err error) {
	draft := r.drafts[file]
	if draft == nil {
		if draft, err = r.folder.draft(file); err != nil {
			return err
		}
		r.drafts[file] = draft
	}
	if _, err := draft.Write(piece); err != nil || !isLast {
		return err
	}
	defer draft.Discard()
	delete(r.drafts, file)
	return r.folder.commit(draft)
}

// end takes part in the rounds until no node has more to send.
func (r *relay) end() (err error) {
	for more := true; more && err == nil; {
		more, err = r.send(false)
	}
	if err != nil || r.task.Peers.Self != controllerNode {
		return err
	}
	return r.folder.end()
}

// close discards the files that are not whole.
func (r *relay) close() {
	for _, draft := range r.drafts {
		draft.Discard()
	}
}
