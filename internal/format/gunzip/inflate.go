package gunzip

import (
	"encoding/binary"
	"io"
)

const (
	// history is how far back a match may reach.
	history = 32 << 10
	// Decoding pauses once the window has this much, which leaves room for the longest match.
	windowSize, windowFull = 1 << 17, windowSize - 512
)

// inflater decodes the blocks of DEFLATE, as RFC 1951 has them.
type inflater struct {
	input
	// window holds the output up to end. It has room to write a little past any offset.
	window [windowSize + 16]byte
	end    int

	// A block is open if it is coded or has stored bytes left. Last says that no other follows.
	coded, last bool
	stored      int
	// fixed says that the tables hold the fixed codes.
	fixed              bool
	symbols, distances table
}

// restart prepares for another stream, once the output so far has been used.
func (d *inflater) restart() {
	d.end = 0
	d.last = false
	d.passed = 0
}

// inflate returns more output, which lasts until the next call. With io.EOF, the source is right after the last block.
func (d *inflater) inflate() (output []byte, err error) {
	if d.end >= windowFull {
		d.end = copy(d.window[:], d.window[d.end-history:d.end])
	}
	start := d.end
	for d.end < windowFull && err == nil {
		if !d.coded && d.stored == 0 && d.last {
			d.align()
			d.release()
			return d.window[start:d.end], io.EOF
		}
		before := d.end
		if err = d.fill(); err == nil {
			err = d.check(d.step())
		}
		if err != nil {
			d.end = before
		}
	}
	return d.window[start:d.end], err
}

// step goes on with the open block or begins the next, and reports whether the data is sound.
func (d *inflater) step() bool {
	switch {
	case d.coded:
		return d.decode()
	case d.stored > 0:
		d.at -= int(d.count / 8)
		d.bits, d.count = 0, 0
		n := copy(d.window[d.end:windowFull], d.data[d.at:min(d.at+d.stored, len(d.data))])
		d.at += n
		d.end += n
		d.stored -= n
		return true
	}
	d.last = d.take(1) == 1
	switch d.take(2) {
	case 0:
		d.align()
		d.stored = d.take(16)
		return d.stored^d.take(16) == 1<<16-1
	case 1:
		d.coded = true
		return d.fixed || d.useFixedCodes()
	case 2:
		d.coded = true
		d.fixed = false
		return d.readCodes()
	}
	return false
}

// align drops the rest of the byte that is being read.
func (d *inflater) align() {
	d.bits >>= d.count % 8
	d.count -= d.count % 8
}

func (d *inflater) useFixedCodes() bool {
	var lengths []uint8
	const symbols = 288
	for _, run := range []struct{ end, length int }{{144, 8}, {256, 9}, {280, 7}, {symbols, 8}, {symbols + 32, 5}} {
		for len(lengths) < run.end {
			lengths = append(lengths, uint8(run.length))
		}
	}
	d.fixed = true
	return d.useCodes(lengths, symbols)
}

func (d *inflater) useCodes(lengths []uint8, symbols int) bool {
	return d.symbols.build(lengths[:symbols], symbolBits, symbolMeaning) && d.distances.build(lengths[symbols:], distanceBits, distanceMeaning)
}

// lengthOrder is the order in which a block gives the lengths of the code for its other codes' lengths.
var lengthOrder = [...]int{16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15}

// readCodes reads the header of a block that has codes of its own.
func (d *inflater) readCodes() bool {
	symbols := d.take(5) + 257
	distances := d.take(5) + 1
	var first [len(lengthOrder)]uint8
	for _, symbol := range lengthOrder[:d.take(4)+4] {
		first[symbol] = uint8(d.take(3))
	}
	code := &d.distances // which is free until the lengths have been read
	if symbols > maxSymbols || distances > maxDistances || !code.build(first[:], lengthBits, symbolMeaning) {
		return false
	}
	lengths := make([]uint8, 0, maxSymbols+maxDistances)
	for len(lengths) < symbols+distances {
		d.load()
		e := code[d.bits%(1<<lengthBits)]
		d.take(e.width())
		length, times := uint8(0), 1
		switch symbol := uint8(e >> 16); {
		case e == isInvalid, symbol == 16 && len(lengths) == 0:
			return false
		case symbol == 16:
			length, times = lengths[len(lengths)-1], 3+d.take(2)
		case symbol == 17:
			times = 3 + d.take(3)
		case symbol == 18:
			times = 11 + d.take(7)
		default:
			length = symbol
		}
		for range times {
			lengths = append(lengths, length)
		}
	}
	return len(lengths) == symbols+distances && d.useCodes(lengths, symbols)
}

// decode reads a block's symbols until the block ends, the window is full or the input runs low.
func (d *inflater) decode() (sound bool) {
	data, at, bits, count, end := d.data, d.at, d.bits, d.count, d.end
	sound = true
	for at+8 <= len(data) && uint(end) < windowFull {
		// This is load. A length and a distance take at most 48 bits together.
		bits |= binary.LittleEndian.Uint64(data[at:at+8]) << (count & 63)
		at += int(63-count) >> 3
		count |= 56

		e := d.symbols[bits%(1<<symbolBits)]
		if e&(isLiteral|isLink|isEnd|isInvalid) != 0 {
			if e&isLink != 0 {
				bits >>= symbolBits
				count -= symbolBits
				e = d.symbols.follow(e, bits)
			}
			if e&isLiteral != 0 {
				d.window[end] = byte(e >> 16)
				end++
				bits >>= e.width()
				count -= e.width()
				if e = d.symbols[bits%(1<<symbolBits)]; e&isLiteral != 0 {
					d.window[end] = byte(e >> 16)
					end++
					bits >>= e.width()
					count -= e.width()
				}
				continue
			}
			if e&(isEnd|isInvalid) != 0 {
				bits >>= e.width()
				count -= e.width()
				d.coded = false
				sound = e&isEnd != 0
				break
			}
		}
		length := e.value(bits)
		bits >>= e.width()
		count -= e.width()

		e = d.distances[bits%(1<<distanceBits)]
		if e&isLink != 0 {
			bits >>= distanceBits
			count -= distanceBits
			e = d.distances.follow(e, bits)
		}
		from := end - e.value(bits)
		bits >>= e.width()
		count -= e.width()
		if from < 0 || e&isInvalid != 0 {
			sound = false
			break
		}
		if end-from >= 16 {
			*d.block(end) = *d.block(from)
			for done := 16; done < length; done += 16 {
				*d.block(end + done) = *d.block(from + done)
			}
		} else {
			for i := range length {
				d.window[uint(end+i)%windowSize] = d.window[uint(from+i)%windowSize]
			}
		}
		end += length
	}
	d.at, d.bits, d.count, d.end = at, bits, count, end
	return sound
}

// block returns the window's bytes from an offset on. The remainder changes nothing, but spares a check of the bounds.
func (d *inflater) block(at int) *[16]byte {
	from := uint(at) % windowSize
	return (*[16]byte)(d.window[from : from+16])
}
