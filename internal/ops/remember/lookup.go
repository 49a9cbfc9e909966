package remember

import (
	"bytes"
	"context"
	"encoding/binary"

	"github.com/zeebo/xxh3"

	"github.com/reprise-flow/reprise/internal/exec/calls"
	"github.com/reprise-flow/reprise/internal/exec/rowcodec"
	"github.com/reprise-flow/reprise/internal/vec"
	pb "github.com/reprise-flow/reprise/proto"
)

// jointHead is the length of the kind and the hash with which a joint outcome begins.
const jointHead = 1 + calls.KeySize

// Lookup is what is known of one batch's rows. Rows are named by their indexes, in ascending order.
type Lookup struct {
	memo     *Memo
	keys     []calls.Key
	outcomes [][]byte
	// pending holds the rows that are still to be asked for, and asked says that the desk has seen them.
	pending []int32
	asked   bool
}

// Look begins to look up a batch of the values that the code is given. It returns nil if that is not worth its time.
func (m *Memo) Look(given *vec.Batch) *Lookup {
	if !m.looks() {
		return nil
	}
	l := &Lookup{memo: m, outcomes: make([][]byte, given.Rows), pending: vec.Sequence(nil, given.Rows)}
	for keys := calls.Keys(given); len(keys) > 0; keys = keys[calls.KeySize:] {
		l.keys = append(l.keys, calls.Key(keys))
	}
	return l
}

// Done reports whether Next has returned every row.
func (l *Lookup) Done() bool { return len(l.pending) == 0 }

// Next returns further rows that have an outcome, and further ones that the caller must either call for or release. After the first
// time it may wait for calls that are under way for equal rows.
func (l *Lookup) Next(ctx context.Context) (known, unknown []int32, err error) {
	reply, err := l.memo.ask(ctx, &pb.CallsRequest{Kind: &pb.CallsRequest_Claim{Claim: &pb.CallsClaim{Keys: l.keysOf(l.pending), Again: l.asked}}})
	if err != nil {
		return nil, nil, err
	}
	asked, i := l.pending, 0
	l.pending, l.asked = nil, true
	for r := range calls.Records(reply.Records) {
		l.keys[asked[i]], l.outcomes[asked[i]] = r.Key, r.Outcome
		i++
	}
	for i := 0; i < len(asked); i++ {
		switch row := asked[i]; calls.Kind(l.outcomes[row][0]) {
		case calls.Pending:
			l.pending = append(l.pending, row)
		case calls.Unknown:
			unknown = append(unknown, row)
		case calls.Joint:
			if count := l.jointRows(asked[i:]); count > 0 {
				known = append(known, asked[i:i+count]...)
				i += count - 1
			} else {
				unknown = append(unknown, row)
			}
		default:
			known = append(known, row)
		}
	}
	return known, unknown, nil
}

func (l *Lookup) keysOf(rows []int32) []byte {
	keys := make([]byte, 0, calls.KeySize*len(rows))
	for _, row := range rows {
		keys = append(keys, l.keys[row][:]...)
	}
	return keys
}

func (l *Lookup) jointHeadOf(rows []int32) []byte {
	hash := xxh3.Hash128(l.keysOf(rows)).Bytes()
	return append([]byte{byte(calls.Joint)}, hash[:]...)
}

// jointRows returns how many of some rows, from the first on, are just those of an earlier call, or 0.
func (l *Lookup) jointRows(rows []int32) int {
	first := l.outcomes[rows[0]]
	length, _ := binary.Uvarint(first[jointHead:])
	count := int(length)
	if count == 0 || count > len(rows) || int(rows[count-1]-rows[0]) != count-1 || !bytes.HasPrefix(first, l.jointHeadOf(rows[:count])) {
		return 0
	}
	for _, row := range rows[1:count] {
		l.outcomes[row] = first[:jointHead]
	}
	return count
}

// Results are the outcomes of some rows.
type Results struct {
	// Rows are what the code gave, and Origins has the row that each comes from.
	Rows    *vec.Batch
	Origins []int32
	// Failed lists the rows that were set aside, and Errors has a text for each.
	Failed []int32
	Errors []string
}

// Results returns the outcomes of the first of some rows that have one: of as many as make about one batch, and their number.
func (l *Lookup) Results(schema vec.Schema, rows []int32, batchRows int) (r Results, count int) {
	r.Rows = vec.Empty(schema, schema.All())
	for size := 0; count < len(rows) && r.Rows.Rows < batchRows && size < vec.BatchBytes; count++ {
		row := rows[count]
		outcome := l.outcomes[row]
		size += len(outcome)
		text := outcome[1:]
		switch calls.Kind(outcome[0]) {
		case calls.Failed:
			r.Failed, r.Errors, text = append(r.Failed, row), append(r.Errors, string(text)), nil
		case calls.Joint:
			_, size := binary.Uvarint(outcome[jointHead:])
			text = outcome[jointHead+size:]
		}
		for ; len(text) > 0; r.Rows.Rows++ {
			text = rowcodec.Read(r.Rows.Cols, text)
			r.Origins = append(r.Origins, row)
		}
	}
	return r, count
}

// Call is what one or more calls have given for some rows.
type Call struct {
	// Rows are the rows that were called for. Joint says that they follow each other, and that it is not known which gave what.
	Rows  []int32
	Joint bool
	// Parts holds what they gave, in order. Rows of a part whose origin is none of Rows are left out.
	Parts []Results
}

// encode returns a record for each of a call's rows.
func (l *Lookup) encode(c Call) (records []byte) {
	var outcome []byte
	parts, at := c.Parts, 0
	head := []byte{byte(calls.Rows)}
	if c.Joint {
		head = l.jointHeadOf(c.Rows)
	}
	for i, row := range c.Rows {
		outcome = append(outcome[:0], head...)
		if c.Joint && i == 0 {
			outcome = binary.AppendUvarint(outcome, uint64(len(c.Rows)))
		}
		for ; len(parts) > 0; parts, at = parts[1:], 0 {
			part := parts[0]
			for ; at < len(part.Origins) && part.Origins[at] == row; at++ {
				outcome = rowcodec.Append(outcome, part.Rows.Cols, at)
			}
			if len(part.Failed) > 0 && part.Failed[0] == row {
				outcome = append(append(outcome[:0], byte(calls.Failed)), part.Errors[0]...)
			} else if at < len(part.Origins) || len(part.Failed) > 0 {
				break
			}
		}
		records = calls.Append(records, l.keys[row], outcome)
	}
	return records
}
