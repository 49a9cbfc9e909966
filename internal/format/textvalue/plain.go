package textvalue

import (
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/reprise-flow/reprise/internal/vec"
)

const (
	// maxPlainDigits is how many digits always fit in 64 bits.
	maxPlainDigits = 19
	// maxPlaces is the highest power of five that fits in 64 bits.
	maxPlaces = 27
	// maxExactPlaces is the highest power of ten that a double holds.
	maxExactPlaces = 22
	// alwaysKept bounds the digits that survive in a double wherever their point is.
	alwaysKept = 1 << 52
)

// PowersOfTen holds those that fit in 64 bits.
var PowersOfTen = [maxPlainDigits + 1]uint64{
	1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19,
}

var powersOfFive = func() (powers [maxPlaces + 1]uint64) {
	powers[0] = 1
	for i := 1; i < len(powers); i++ {
		powers[i] = 5 * powers[i-1]
	}
	return powers
}()

// Plain is a number as most are written: perhaps a minus, and up to 19 significant digits with perhaps a decimal mark
// between two of them. It is the fast path for numbers in every text format.
type Plain struct {
	// Digits is the number without its sign and its mark.
	Digits uint64
	// Before and After count the digits on each side of the mark.
	Before, After int
	Negative      bool
}

// ScanPlain reads the Plain that text begins with, and returns its size, or 0 if there is none. It reads eight bytes at a
// time where it can, so it is faster if the text goes on after the number.
func ScanPlain(text []byte, mark byte) (n Plain, size int) {
	first := 0
	if len(text) > 0 && text[0] == '-' {
		n.Negative = true
		first = 1
	}
	n.Digits, size = scanDigits(text, first, 0)
	n.Before = size - first
	if n.Before == 0 {
		return n, 0
	}
	if size+1 < len(text) && text[size] == mark && text[size+1]-'0' <= 9 {
		n.Digits, size = scanDigits(text, size+1, n.Digits)
		n.After = size - first - n.Before - 1
	}
	if extra := n.Before + n.After - maxPlainDigits; extra > 0 && (n.After > maxPlaces || leadingZeros(text[first:size], mark) < extra) {
		return n, 0
	}
	return n, size
}

func leadingZeros(number []byte, mark byte) (zeros int) {
	for _, c := range number {
		if c == '0' {
			zeros++
		} else if c != mark {
			break
		}
	}
	return zeros
}

const (
	lowBits  = 0x0101010101010101
	highBits = 0x8080808080808080
)

// nonDigits takes eight characters, each XORed with '0', and sets the high bit of each that was no digit.
func nonDigits(word uint64) uint64 {
	return (word&^highBits + (0x80-10)*lowBits | word) & highBits
}

// NonDigits returns 0 if text begins with eight digits. It must have eight bytes.
func NonDigits(text []byte) uint64 { return nonDigits(binary.LittleEndian.Uint64(text) ^ '0'*lowBits) }

// eightDigits returns the number whose first digit is the lowest byte.
func eightDigits(word uint64) uint64 {
	word = word * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff
	word = word * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
	return word * (10000<<32 + 1) >> 32
}

// scanDigits appends the digits from an offset on to those of a value, which may overflow, and returns where they end.
func scanDigits(text []byte, at int, value uint64) (_ uint64, end int) {
	for ; at+8 <= len(text); at += 8 {
		word := binary.LittleEndian.Uint64(text[at:at+8]) ^ '0'*lowBits
		if others := nonDigits(word); others != 0 {
			count := bits.TrailingZeros64(others) / 8 & 7
			return value*PowersOfTen[count] + eightDigits(word<<8<<((56-8*count)&63)), at + count
		}
		value = value*1e8 + eightDigits(word)
	}
	for ; at < len(text) && text[at]-'0' <= 9; at++ {
		value = value*10 + uint64(text[at]-'0')
	}
	return value, at
}

// Times returns the number multiplied by a power of ten that is written like e-07, unless that is no Plain. The result
// serves only for its value.
func (n Plain) Times(exponent []byte) (_ Plain, ok bool) {
	if len(exponent) < 2 || len(exponent) > len("e+000") || exponent[0]|0x20 != 'e' {
		return n, false
	}
	first := 1
	if exponent[1] == '-' || exponent[1] == '+' {
		first = 2
	}
	power, end := scanDigits(exponent, first, 0)
	if exponent[1] == '-' {
		power = -power
	}
	n.After -= int(power)
	for ; n.After < 0 && n.Digits < alwaysKept/10; n.After++ {
		n.Digits *= 10
	}
	return n, end == len(exponent) && end > first && n.After >= 0 && n.After <= maxPlaces
}

// Int returns the digits with their sign, and whether they fit.
func (n Plain) Int() (int64, bool) {
	if n.Negative {
		return -int64(n.Digits), n.Digits <= 1<<63
	}
	return int64(n.Digits), n.Digits < 1<<63
}

// Unscaled returns the number as a decimal of a type with at most vec.NarrowDigits, and whether it fits that exactly.
func (n Plain) Unscaled(t vec.Type) (int64, bool) {
	shift := int(t.Scale) - n.After
	if shift < 0 || n.Digits >= PowersOfTen[int(t.Precision)-shift] {
		return 0, false
	}
	value, _ := n.Int()
	return value * int64(PowersOfTen[shift]), true
}

// Double returns the nearest double.
func (n Plain) Double() float64 {
	var value float64
	if n.Digits < alwaysKept && n.After <= maxExactPlaces {
		// Both operands are exact, so the division rounds correctly.
		value = float64(int64(n.Digits)) / (float64(int64(powersOfFive[n.After])) * powerOfTwo(n.After))
	} else if n.Digits != 0 {
		quotient, remainder, _, exponent := n.divide()
		value = rounded(quotient, remainder) * powerOfTwo(exponent)
	}
	if n.Negative {
		return -value
	}
	return value
}

// SurelyKept is the fast path of DoubleKeeps. If it reports false, only that can tell.
func (n Plain) SurelyKept() bool {
	if n.Digits < alwaysKept {
		return true
	}
	// The nearest double prints as these digits if it is off by less than half of the last one's unit.
	const margin = 1 - 1e-9
	quotient, remainder, divisor, _ := n.divide()
	nearest := rounded(quotient, remainder)
	off := float64(int64(quotient)-int64(nearest)) + float64(int64(remainder>>1))/float64(int64(divisor>>1))
	return math.Abs(off)*4*float64(int64(n.Digits>>1)) < nearest*margin
}

// divide returns the number, which must not be 0, as (quotient + remainder/divisor) * 2^exponent. The quotient has 61 or
// 62 bits.
func (n Plain) divide() (quotient, remainder, divisor uint64, exponent int) {
	divisor = powersOfFive[n.After]
	up, down := bits.LeadingZeros64(n.Digits), bits.LeadingZeros64(divisor)
	dividend := n.Digits << (up & 63)
	divisor <<= down & 63
	quotient, remainder = bits.Div64(dividend>>3, dividend<<61, divisor)
	return quotient, remainder, divisor, down - up - 61 - n.After
}

// rounded returns the double nearest to the result of divide. A remainder matters only in that it breaks a tie.
func rounded(quotient, remainder uint64) float64 {
	return float64(int64(quotient | (remainder|-remainder)>>63))
}

func powerOfTwo(exponent int) float64 { return math.Float64frombits(uint64(exponent+1023) << 52) }
