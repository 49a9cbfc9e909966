package expr

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/clipperhouse/uax29/v2/graphemes"
	"golang.org/x/text/unicode/norm"

	"github.com/reprise-flow/reprise/internal/vec"
)

// maxFill is the most bytes that repeat makes, and the most characters that lpad and rpad add.
const maxFill = 1 << 20

func lower(r *row) error {
	r.out.Bytes = appendLower(r.out.Bytes, r.text(0))
	return nil
}

func upper(r *row) error {
	r.out.Bytes = appendInCase(r.out.Bytes, r.text(0), 'a', func(c rune) rune {
		if c == 'ß' {
			return 'ẞ'
		}
		return unicode.ToUpper(c)
	})
	return nil
}

func appendLower(dst, text []byte) []byte { return appendInCase(dst, text, 'A', unicode.ToLower) }

// appendInCase flips the case of the 26 letters that begin with first, and has change convert what is not ASCII.
func appendInCase(dst, text []byte, first byte, change func(rune) rune) []byte {
	for {
		start := len(dst)
		n := asciiPrefix(text)
		dst = append(dst, text[:n]...)
		for i, c := range dst[start:] {
			dst[start+i] = c ^ byte(vec.Bit(c-first < 26))<<5
		}
		if n == len(text) {
			return dst
		}
		c, size := utf8.DecodeRune(text[n:])
		dst = utf8.AppendRune(dst, change(c))
		text = text[n+size:]
	}
}

func stripAccents(r *row) error {
	s := r.text(0)
	if asciiPrefix(s) == len(s) {
		return r.write(s)
	}
	return r.write(norm.NFC.Bytes(bytes.Map(func(c rune) rune {
		if unicode.IsMark(c) {
			return -1
		}
		return c
	}, norm.NFD.Bytes(s))))
}

// reverse reverses text by grapheme clusters, so that what a reader sees as one character stays together.
func reverse(r *row) error {
	s := r.text(0)
	start := len(r.out.Bytes)
	r.out.Bytes = append(r.out.Bytes, s...)
	reversed := r.out.Bytes[start:]
	if asciiPrefix(s) == len(s) {
		slices.Reverse(reversed)
		return nil
	}
	for clusters := graphemes.FromBytes(s); clusters.Next(); {
		copy(reversed[len(s)-clusters.End():], clusters.Value())
	}
	return nil
}

func trimming(trim func([]byte, func(rune) bool) []byte) function {
	spaces := totalRowwise(func(r *row) error {
		return r.write(trim(r.text(0), func(c rune) bool { return c == ' ' || c >= utf8.RuneSelf && unicode.Is(unicode.Zs, c) }))
	})
	return define(func(args []*term) (*term, error) {
		if len(args) == 1 {
			return apply(vec.Text, spaces, args...), nil
		}
		return compiledTotal(vec.Text, args, 1, characterSet, func(r *row, has func(rune) bool) error { return r.write(trim(r.text(0), has)) })
	}, textArg("s"), textArg("characters").or(nil))
}

func characterSet(members string) (func(rune) bool, error) {
	sorted := []rune(members)
	slices.Sort(sorted)
	return func(c rune) bool {
		_, found := slices.BinarySearch(sorted, c)
		return found
	}, nil
}

// padding is lpad or rpad, which cannot fail if its length and its filler are sound constants.
func padding(before bool) function {
	f := swelling(gives(vec.Text, rowwise(pad(before)), textArg("s"), intArg("length"), textArg("filler")))
	return define(func(args []*term) (*term, error) {
		t, err := f.bind(args)
		if err != nil {
			return nil, err
		}
		length, filler := args[1], args[2]
		return t.failingOnlyIf(!length.isValue() || length.value.Ints[0] > maxFill || !filler.isValue() || len(filler.value.At(0)) == 0), nil
	}, f.params...)
}

//go:noinline
func pad(before bool) func(*row) error {
	return func(r *row) error {
		s, filler := r.text(0), r.text(2)
		missing := r.place(1) - countCharacters(s)
		switch {
		case missing <= 0:
			return r.write(s[:skipCharacters(s, r.place(1))])
		case len(filler) == 0:
			return errors.New("cannot pad with empty text")
		case missing > maxFill:
			return fmt.Errorf("padding to %d characters would add more than %d", r.int(1), maxFill)
		case !before:
			r.out.Bytes = append(r.out.Bytes, s...)
			s = nil
		}
		each := countCharacters(filler)
		r.out.Bytes = append(appendCopies(r.out.Bytes, filler, missing/each), filler[:skipCharacters(filler, missing%each)]...)
		return r.write(s)
	}
}

func repeat(r *row) error {
	s := r.text(0)
	count := r.int(1)
	if len(s) == 0 {
		return nil
	}
	if count > max(int64(maxFill/len(s)), 1) {
		return fmt.Errorf("repeat(%s, %d) would make more than %d bytes", r.show(0), count, maxFill)
	}
	r.out.Bytes = appendCopies(r.out.Bytes, s, count)
	return nil
}

// appendCopies appends count copies of s, by doubling what it has appended.
func appendCopies(dst, s []byte, count int64) []byte {
	if count <= 0 {
		return dst
	}
	start, end := len(dst), len(dst)+int(count)*len(s)
	dst = append(slices.Grow(dst, end-start), s...)
	for len(dst) < end {
		dst = append(dst, dst[start:start+min(len(dst)-start, end-len(dst))]...)
	}
	return dst
}

func replace(r *row) error {
	s, old := r.text(0), r.text(1)
	for len(old) > 0 && !r.tooLong() {
		before, after, found := bytes.Cut(s, old)
		if !found {
			break
		}
		r.out.Bytes = append(append(r.out.Bytes, before...), r.text(2)...)
		s = after
	}
	return r.write(s)
}

func translate(r *row) error {
	from, to := r.text(1), r.text(2)
	for s := r.text(0); len(s) > 0; {
		c, size := utf8.DecodeRune(s)
		image := s[:size]
		if at := bytes.IndexRune(from, c); at >= 0 {
			n := countCharacters(from[:at])
			image = characters(to, n, n+1)
		}
		r.out.Bytes = append(r.out.Bytes, image...)
		s = s[size:]
	}
	return nil
}

//go:noinline
func firstCharacter(ofEmpty int64) func(*row) error {
	return func(r *row) error {
		if c, size := utf8.DecodeRune(r.text(0)); size > 0 {
			return r.setInt(int64(c))
		}
		return r.setInt(ofEmpty)
	}
}

func character(r *row) error {
	code := r.int(0)
	if code != int64(rune(code)) || !utf8.ValidRune(rune(code)) {
		return fmt.Errorf("no character has the code %d", code)
	}
	r.out.Bytes = utf8.AppendRune(r.out.Bytes, rune(code))
	return nil
}
