//go:build !purego

package snappy

// A block is a sequence of elements. The low two bits of an element's first byte, its tag, are its kind.
const (
	kindLiteral = iota
	kindCopy1
	kindCopy2
	kindCopy4
)

const (
	// shortLiteral is the longest literal whose length is in its tag.
	shortLiteral = 60
	// irregular stands for the length of a longer literal, and of a copy with an offset of four bytes.
	irregular = 255
)

// element is what a tag says.
type element struct {
	length uint16
	// A copy's offset is the two bytes after the tag, masked by offsetMask, plus offsetBase. A literal gets an offset that
	// passes the checks on a copy's.
	offsetMask, offsetBase uint16
	_                      uint16
}

var elements = func() (byTag [256]element) {
	for tag := range uint16(len(byTag)) {
		high := tag >> 2
		switch kind := tag & 3; {
		case kind == kindLiteral && high < shortLiteral:
			byTag[tag] = element{length: high + 1, offsetBase: high + 1}
		case kind == kindCopy1:
			byTag[tag] = element{length: 4 + high&7, offsetMask: 0xff, offsetBase: high >> 3 << 8}
		case kind == kindCopy2:
			byTag[tag] = element{length: high + 1, offsetMask: 0xffff}
		default:
			byTag[tag] = element{length: irregular}
		}
	}
	return byTag
}()

// stretchBytes is about how much is decoded at a time. Go cannot interrupt assembly, so the collector, and with it every
// other goroutine, would otherwise wait for a whole page of megabytes.
const stretchBytes = 32 << 10

// decodeElements reports whether src is valid elements that fill dst exactly. It reads up to Padding bytes past both,
// and writes as far past dst.
func decodeElements(dst, src []byte) bool {
	var at progress
	for at.read < len(src) && at.written < len(dst) {
		if !decodeUntil(&at, dst, src, min(len(dst), at.written+stretchBytes), &elements) {
			return false
		}
	}
	return at.read == len(src) && at.written == len(dst)
}

// progress counts the bytes of the elements that have been decoded, and the bytes that they gave.
type progress struct{ read, written int }

// decodeUntil decodes elements until src ends, stop bytes are written or one is invalid. The last may reach into the padding.
//
//go:noescape
func decodeUntil(p *progress, dst, src []byte, stop int, byTag *[256]element) (valid bool)
