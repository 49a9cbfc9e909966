package snappy

import (
	"bytes"
	"slices"
	"testing"

	"github.com/klauspost/compress/snappy"
)

func TestDecodeWithAndWithoutPadding(t *testing.T) {
	want := bytes.Repeat([]byte("a rose is a rose; "), 50)
	block := snappy.Encode(nil, want)
	for _, spare := range []int{0, Padding - 1, Padding} {
		memory := make([]byte, len(want)+2*Padding)
		dst := memory[: len(want) : len(want)+spare]
		src := slices.Grow(slices.Clone(block), Padding)
		if err := Decode(dst, src); err != nil || !bytes.Equal(dst, want) {
			t.Errorf("with %d bytes to spare: %q, %v", spare, dst, err)
		}
		if slices.Max(memory[cap(dst):]) != 0 {
			t.Errorf("with %d bytes to spare, it wrote past them", spare)
		}
		if err := Decode(dst, src[:len(src)-1]); err == nil {
			t.Errorf("with %d bytes to spare, a block that is cut short passed", spare)
		}
	}
}
