package parquet

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/parquet-go/parquet-go/encoding/bitpacked"
	"github.com/parquet-go/parquet-go/format"

	"github.com/reprise-flow/reprise/internal/format/columnar"
)

func (r *pageReader) decompress(p *page, body []byte, size int32) ([]byte, error) {
	if r.codec == nil {
		return body, nil
	}
	defer p.stored.release() // the next page is then read into memory that is still in the processor's cache
	return r.codec.decompress(body, int(size), &p.buffers)
}

func (r *pageReader) decodeDictionary(p *page, header *pageHeader, body []byte) error {
	p.left = int(header.Dictionary.V.Entries)
	if p.left < 0 {
		return errFewValues
	}
	body, err := r.decompress(p, body, header.Size)
	if err == nil {
		p.values, err = encodedValues{r.physical, body, p.left, p.left, &p.buffers}.decode(format.Plain)
	}
	return err
}

// claim sets a data page's number of entries, and deducts it from what the footer promises for the chunk.
func (r *pageReader) claim(p *page, entries int32) error {
	if entries < 0 || int64(entries) > r.unread {
		return errMoreRows
	}
	p.left = int(entries)
	r.unread -= int64(entries)
	return nil
}

// decodeV1 decodes a page whose levels and values are compressed together.
func (r *pageReader) decodeV1(p *page, header *pageHeader, body []byte) error {
	v1 := header.V1.V
	if err := r.claim(p, v1.Entries); err != nil || p.left == 0 {
		return err
	}
	body, err := r.decompress(p, body, header.Size)
	if err != nil {
		return err
	}
	if p.repetitions, body, err = p.cutLevels(body, r.repeated, v1.Repetitions); err != nil {
		return err
	}
	if runs, rest, ok := cutPrefixed(body, binary.LittleEndian); ok && v1.Definitions == format.RLE && p.allDefined(runs) {
		body = rest
	} else if p.definitions, body, err = p.cutLevels(body, r.defined, v1.Definitions); err != nil {
		return err
	}
	return r.decodeValues(p, body, v1.Encoding)
}

// cutLevels decodes the levels at the front of a version 1 data page, and returns the rest. Most is the highest level
// that the column can have.
func (p *page) cutLevels(body []byte, most int, how format.Encoding) (levels, rest []byte, err error) {
	if most == 0 {
		return nil, body, nil
	}
	if how == format.BitPacked {
		packing := bitpacked.Encoding{BitWidth: bits.Len(uint(most))}
		size := (p.left*packing.BitWidth + 7) / 8
		if size > len(body) {
			return nil, nil, errFewValues
		}
		levels, err = packing.DecodeLevels(nil, body[:size])
		return levels[:p.left], body[size:], err
	}
	runs, rest, ok := cutPrefixed(body, binary.LittleEndian)
	if !ok {
		return nil, nil, errFewValues
	}
	levels, err = p.decodeLevels(runs, most)
	return levels, rest, err
}

// allDefined reports whether definition levels begin with one run that gives every entry a value, as is usual.
func (p *page) allDefined(runs []byte) bool {
	header, used := binary.Uvarint(runs)
	return p.defined > 0 && used > 0 && used < len(runs) && header&1 == 0 && header>>1 >= uint64(p.left) && runs[used] == p.defined
}

func (p *page) decodeLevels(runs []byte, most int) ([]byte, error) {
	if most == 0 {
		return nil, nil
	}
	levels := p.borrow(p.left)
	return levels, decodeByteRuns(levels, runs, bits.Len(uint(most)))
}

// decodeV2 decodes a page whose levels are never compressed.
func (r *pageReader) decodeV2(p *page, header *pageHeader, body []byte) (err error) {
	v2 := header.V2.V
	if err := r.claim(p, v2.Entries); err != nil || p.left == 0 {
		return err
	}
	if v2.RepetitionsSize < 0 || v2.DefinitionsSize < 0 || v2.RepetitionsSize > min(header.Size, header.StoredSize)-v2.DefinitionsSize {
		return columnar.Damaged("a page's levels lie outside it")
	}
	valuesAt := v2.RepetitionsSize + v2.DefinitionsSize
	if p.repetitions, err = p.decodeLevels(body[:v2.RepetitionsSize], r.repeated); err != nil {
		return err
	}
	if runs := body[v2.RepetitionsSize:valuesAt]; !p.allDefined(runs) {
		if p.definitions, err = p.decodeLevels(runs, r.defined); err != nil {
			return err
		}
	}
	body = body[valuesAt:]
	if compressed := !v2.Compressed.Valid || v2.Compressed.V; compressed || r.compressesAll {
		if body, err = r.decompress(p, body, header.Size-valuesAt); err != nil {
			return err
		}
	}
	return r.decodeValues(p, body, v2.Encoding)
}

// decodeValues checks a data page's levels, and decodes the values that they call for.
func (r *pageReader) decodeValues(p *page, body []byte, how format.Encoding) (err error) {
	if p.repetitions != nil && (int(slices.Max(p.repetitions)) > r.repeated || !r.begun && p.repetitions[0] != 0) {
		return columnar.Damaged("a repetition level is out of range")
	}
	r.begun = true
	present := p.present(p.left)
	if present == p.left {
		p.definitions = nil
	} else if present+bytes.Count(p.definitions, []byte{0}) < p.left && slices.Max(p.definitions) > p.defined {
		return columnar.Damaged("a definition level is above %d", p.defined)
	}
	if present == 0 {
		return nil
	}
	p.coded = usesDictionary(how)
	if p.coded && r.dictionary == nil {
		return columnar.Damaged("a page has codes, but its column has no dictionary")
	}
	p.values, err = encodedValues{r.physical, body, present, p.left, &p.buffers}.decode(how)
	return err
}
