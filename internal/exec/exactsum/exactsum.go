package exactsum

import (
	"encoding/binary"
	"math"
)

// Every finite double is an integer times 2^-1074. A Sum holds that integer in limbs of 32 bits, each stored in an
// int64 so that carries can be put off. Ordinary data touches only a few neighbouring limbs, which a Sum holds inline
// as its window. A value outside the window makes it allocate all of the limbs.
const (
	limbBits    = 32
	limbMask    = 1<<limbBits - 1
	windowLimbs = 6
	allLimbs    = 72
	lowestPower = -1074
	// carryEvery is how many additions a limb takes before it could overflow.
	carryEvery = 1 << 30
)

const (
	sawNaN = 1 << iota
	sawPlusInf
	sawMinusInf
)

// Sum is an exact sum of doubles. The zero value is 0.
type Sum struct {
	window [windowLimbs]int64
	all    *[allLimbs]int64
	adds   uint32
	// base is the limb that window[0] stands for. It is chosen at the first addition.
	base    uint8
	special uint8
}

// Add adds a value.
func (s *Sum) Add(f float64) {
	bits := math.Float64bits(f)
	exponent, mantissa := bits>>52&0x7ff, bits&(1<<52-1)
	switch {
	case exponent == 0x7ff:
		s.special |= specialBit(f)
		return
	case exponent > 0:
		exponent = exponent - 1
		mantissa = mantissa | 1<<52
	case mantissa == 0:
		return
	}
	limb := int(exponent / limbBits)
	s.count(max(limb-2, 0))
	limbs := s.reach(limb, 3)
	low, middle, high := split(mantissa, exponent%limbBits, int64(bits)>>63|1)
	limbs[0] += low
	limbs[1] += middle
	limbs[2] += high
}

// split returns the three limbs of a mantissa that is shifted up by less than a limb, each times a sign.
func split(mantissa, shift uint64, sign int64) (low, middle, high int64) {
	shifted := mantissa << shift
	return sign * int64(shifted&limbMask), sign * int64(shifted>>limbBits), sign * int64(mantissa>>limbBits<<shift>>limbBits)
}

func specialBit(f float64) uint8 {
	switch {
	case f > 0:
		return sawPlusInf
	case f < 0:
		return sawMinusInf
	default:
		return sawNaN
	}
}

// count records one more addition, and propagates carries when they are due. The first addition places the window at
// base.
func (s *Sum) count(base int) {
	if s.adds == 0 {
		s.base = uint8(base)
	}
	s.adds++
	if s.adds >= carryEvery {
		s.carry()
	}
}

func (s *Sum) carry() {
	all := s.reach(0, allLimbs)
	for i := range allLimbs - 1 {
		all[i], all[i+1] = all[i]&limbMask, all[i+1]+all[i]>>limbBits
	}
	s.adds = 1
}

// reach returns n limbs, starting at the given one. It allocates all limbs if the window does not cover those.
func (s *Sum) reach(limb, n int) []int64 {
	if s.all == nil {
		if at := limb - int(s.base); at >= 0 && at+n <= windowLimbs {
			return s.window[at : at+n]
		}
		s.all = new([allLimbs]int64)
		copy(s.all[s.base:], s.window[:])
	}
	return s.all[limb : limb+n]
}

func (s *Sum) limbs() (base int, limbs []int64) {
	if s.all != nil {
		return 0, s.all[:]
	}
	return int(s.base), s.window[:]
}

// AppendState appends the sum in the encoding that Merge reads.
func (s *Sum) AppendState(dst []byte) []byte {
	base, limbs := s.limbs()
	dst = append(dst, s.special, byte(base))
	for _, limb := range limbs {
		dst = binary.AppendVarint(dst, limb)
	}
	return dst
}

// Merge adds the sum that AppendState described.
func (s *Sum) Merge(state []byte) {
	s.special |= state[0]
	base := int(state[1])
	for limb, rest := base, state[2:]; len(rest) > 0; limb++ {
		value, size := binary.Varint(rest)
		rest = rest[size:]
		if value == 0 {
			continue
		}
		s.count(base)
		if small := value > -1<<limbBits && value < 1<<limbBits; small {
			s.reach(limb, 1)[0] += value
		} else {
			limbs := s.reach(limb, 2)
			limbs[0], limbs[1] = limbs[0]+value&limbMask, limbs[1]+value>>limbBits
		}
	}
}

// Extra returns the bytes that the sum has allocated beyond its own struct.
func (s *Sum) Extra() int {
	if s.all == nil {
		return 0
	}
	return 8 * allLimbs
}
