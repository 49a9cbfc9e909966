package vec

import (
	"sync"
	"sync/atomic"
)

// maxDecodedTypes bounds decodedTypes.
const maxDecodedTypes = 4096

// decodedTypes has the first types that were decoded, by name. A folder's files repeat the same few, and parsing is slow.
var decodedTypes struct {
	byName sync.Map
	count  atomic.Int64
}

// GobEncode implements gob.GobEncoder.
func (t Type) GobEncode() ([]byte, error) { return t.MarshalText() }

// GobDecode implements gob.GobDecoder.
func (t *Type) GobDecode(name []byte) error {
	if known, ok := decodedTypes.byName.Load(string(name)); ok {
		*t = known.(Type)
		return nil
	}
	err := t.UnmarshalText(name)
	if err == nil && decodedTypes.count.Add(1) <= maxDecodedTypes {
		decodedTypes.byName.Store(string(name), *t)
	}
	return err
}
