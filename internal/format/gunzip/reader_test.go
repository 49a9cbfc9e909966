package gunzip

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"testing"
	"testing/iotest"
)

func unpack(packed io.Reader) ([]byte, error) {
	r, err := NewReader(bufio.NewReader(packed))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(r)
}

// content has noise, runs, text, and bytes so rare that their codes are long.
func content(r *rand.Rand, size int) (data []byte) {
	for len(data) < size {
		kind := r.IntN(5)
		for range r.IntN(size/4 + 2) {
			switch kind {
			case 0:
				data = append(data, byte(r.Uint32()))
			case 1:
				data = append(data, byte(r.ExpFloat64()*2))
			case 2:
				data = append(data, "abcdefghijklmnopqrst"[len(data)%(1+size%20)])
			case 3:
				data = fmt.Appendf(data, "%d,", r.IntN(300))
			default:
				from := max(0, len(data)-int(r.ExpFloat64()*r.ExpFloat64()*900))
				data = append(data, data[from:min(len(data), from+r.IntN(9))]...)
			}
		}
	}
	return data[:size]
}

// pack returns up to three members at any level, with flushes inside them.
func pack(r *rand.Rand, data []byte) []byte {
	var packed bytes.Buffer
	for members := 1 + r.IntN(3); members > 0; members-- {
		size := len(data) / members
		w, _ := gzip.NewWriterLevel(&packed, []int{gzip.HuffmanOnly, 0, 1, 4, 6}[r.IntN(5)])
		w.Name = "name"
		_, _ = w.Write(data[:size/8])
		_ = w.Flush()
		_, _ = w.Write(data[size/8 : size])
		_ = w.Close()
		data = data[size:]
	}
	return packed.Bytes()
}

func TestUnpacksWhatTheLibraryPacks(t *testing.T) {
	for seed := range uint64(120) {
		r := rand.New(rand.NewPCG(seed, 1))
		want := content(r, r.IntN([]int{3, 300, 30_000, 600_000}[seed%4]))
		if got, err := unpack(iotest.HalfReader(bytes.NewReader(pack(r, want)))); err != nil || !bytes.Equal(got, want) {
			t.Fatalf("seed %d: got %d bytes and %v, want %d", seed, len(got), err, len(want))
		}
	}
}

func checkAgainstLibrary(t *testing.T, packed []byte) {
	var want []byte
	library, wantErr := gzip.NewReader(bytes.NewReader(packed))
	if wantErr == nil {
		want, wantErr = io.ReadAll(library)
	}
	if got, err := unpack(bytes.NewReader(packed)); (err == nil) != (wantErr == nil) || err == nil && !bytes.Equal(got, want) {
		t.Fatalf("%x gave %d bytes and %v, want %d and %v", packed, len(got), err, len(want), wantErr)
	}
}

func TestDamageIsAnError(t *testing.T) {
	for seed := range uint64(40) {
		r := rand.New(rand.NewPCG(seed, 2))
		packed := pack(r, content(r, r.IntN(4000)))
		for range 50 {
			damaged := bytes.Clone(packed)
			damaged[r.IntN(1+r.IntN(len(damaged)))] ^= 1 << r.IntN(8)
			checkAgainstLibrary(t, damaged)
			cut := packed[:10+r.IntN(len(packed)-10)]
			checkAgainstLibrary(t, cut)
			if _, err := unpack(bytes.NewReader(cut)); err != nil && !errors.Is(err, io.ErrUnexpectedEOF) {
				t.Fatalf("seed %d: %d bytes of %d gave %v", seed, len(cut), len(packed), err)
			}
		}
		checkAgainstLibrary(t, append(packed, "and then something else"...))
		if _, err := unpack(io.MultiReader(bytes.NewReader(packed[:20]), iotest.ErrReader(io.ErrClosedPipe))); !errors.Is(err, io.ErrClosedPipe) {
			t.Fatalf("a source that fails gave %v", err)
		}
	}
}

func FuzzAgreesWithTheLibrary(f *testing.F) {
	r := rand.New(rand.NewPCG(1, 3))
	for _, size := range []int{0, 20, 2000} {
		f.Add(pack(r, content(r, size)))
	}
	f.Fuzz(checkAgainstLibrary)
}
