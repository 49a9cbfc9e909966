//go:build !purego

package snappy

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/klauspost/compress/snappy"
)

// randomElements returns elements of every kind, length and offset, and what they decode to.
func randomElements(random *rand.Rand) (elements, content []byte) {
	for range 1 + random.IntN(60) {
		kind := random.IntN(4)
		if kind == kindLiteral || len(content) == 0 {
			length := 1 + random.IntN(1<<random.IntN(9))
			if extra := random.IntN(5); extra > 0 || length > shortLiteral {
				extra = max(extra, 1)
				elements = append(elements, byte(shortLiteral-1+extra)<<2)
				elements = append(elements, binary.LittleEndian.AppendUint32(nil, uint32(length-1))[:extra]...)
			} else {
				elements = append(elements, byte(length-1)<<2)
			}
			for range length {
				content = append(content, byte(random.Uint32()))
			}
			elements = append(elements, content[len(content)-length:]...)
			continue
		}
		offset := 1 + random.IntN(min(len(content), 1<<random.IntN(11)))
		length := 1 + random.IntN(64)
		switch kind {
		case kindCopy1:
			length = 4 + length%8
			elements = append(elements, byte(offset>>8<<5|(length-4)<<2|kind), byte(offset))
		case kindCopy2:
			elements = binary.LittleEndian.AppendUint16(append(elements, byte((length-1)<<2|kind)), uint16(offset))
		default:
			elements = binary.LittleEndian.AppendUint32(append(elements, byte((length-1)<<2|kind)), uint32(offset))
		}
		for range length {
			content = append(content, content[len(content)-offset])
		}
	}
	return elements, content
}

// decodeBetweenGuards calls decodeElements, and checks that it wrote nothing before dst or past its padding.
func decodeBetweenGuards(t *testing.T, elements []byte, size int) (dst []byte, ok bool) {
	t.Helper()
	guard := bytes.Repeat([]byte{0xa5}, 256)
	memory := slices.Concat(guard, make([]byte, size+Padding), guard)
	dst = memory[len(guard):][:size]
	ok = decodeElements(dst, slices.Concat(elements, guard)[:len(elements)])
	if !bytes.HasPrefix(memory, guard) || !bytes.HasSuffix(memory, guard) {
		t.Fatalf("% x wrote outside of %d bytes and their padding", elements, size)
	}
	return dst, ok
}

func TestEveryValidElementIsDecoded(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		elements, want := randomElements(random)
		if got, ok := decodeBetweenGuards(t, elements, len(want)); !ok || !bytes.Equal(got, want) {
			t.Fatalf("% x gave %v and % x, want % x", elements, ok, got, want)
		}
	}
}

func TestBlockOfManyStretches(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	var elements, want []byte
	for len(want) < 20*stretchBytes {
		more, content := randomElements(random)
		elements = append(elements, more...)
		want = append(want, content...)
	}
	if got, ok := decodeBetweenGuards(t, elements, len(want)); !ok || !bytes.Equal(got, want) {
		t.Errorf("it is valid: %v, or gave other bytes", ok)
	}
}

func TestDamageIsRefusedAsTheLibraryRefusesIt(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	refused := 0
	for range 10_000 {
		elements, content := randomElements(random)
		size := len(content)
		switch random.IntN(4) {
		case 0:
			elements = elements[:random.IntN(len(elements))]
		case 1:
			size = random.IntN(size + 70)
		default:
			elements[random.IntN(len(elements))] = []byte{0, 0xff, 0xfc, byte(random.Uint32())}[random.IntN(4)]
		}
		want, err := snappy.DecodeStrict(nil, append(binary.AppendUvarint(nil, uint64(size)), elements...))
		got, ok := decodeBetweenGuards(t, elements, size)
		if ok != (err == nil) || ok && !bytes.Equal(got, want) {
			t.Fatalf("% x as %d bytes gave %v, and the library %v", elements, size, ok, err)
		}
		if !ok {
			refused++
		}
	}
	if refused < 1000 {
		t.Errorf("only %d blocks were refused", refused)
	}
}
