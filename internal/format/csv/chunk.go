package csv

import (
	"bytes"

	"github.com/reprise-flow/reprise/internal/format/textfile"
)

// usualRow is a size that few rows exceed, so the last line break is first looked for this near the end.
const usualRow = 16 << 10

func (d *dialect) framing(o *Options) textfile.Framing {
	return textfile.Framing{LastRowEnd: d.lastRowEnd, PartSize: o.PartSize, Advice: "is a quote never closed? " + quoteAdvice}
}

// lastRowEnd returns the offset after the last line break outside quotes, or 0. Data starts at a row, and more follows.
func (d *dialect) lastRowEnd(data []byte) int {
	data = bytes.TrimSuffix(data, []byte{'\r'}) // It may be half of a CRLF.
	if end := d.lastRowEndAfter(data, len(data)-usualRow); end > 0 || len(data) <= usualRow {
		return end
	}
	return d.lastRowEndAfter(data, 0)
}

// lastRowEndAfter is lastRowEnd, but may miss line breaks before an offset.
func (d *dialect) lastRowEndAfter(data []byte, offset int) int {
	end := 0
	start := d.outsideQuotes(data, offset)
	for outside, at := start, start; ; {
		open := indexQuote(data, at)
		if open < 0 || d.literal {
			return afterLastBreak(data, outside, len(data), end)
		}
		at = open + 1
		if at+1 < len(data) && data[at] == '"' && data[at+1] != '"' {
			at++ // Whether they are an empty cell or ordinary characters, two quotes open nothing.
			continue
		}
		if !d.startsCell(data, open) {
			continue
		}
		if open >= offset {
			end = afterLastBreak(data, outside, open, end)
		}
		closing, _ := d.closingQuote(data, at)
		if closing < 0 {
			return end
		}
		outside, at = closing+1, closing+1
	}
}

// outsideQuotes returns a place shortly before an offset that is surely outside quotes, or else 0. A single quote after an
// ordinary character marks one: it either closes a cell, or is an ordinary character itself.
func (d *dialect) outsideQuotes(data []byte, offset int) int {
	for at := offset - 1; at > max(0, offset-usualRow); at-- {
		if data[at] == '"' && data[at+1] != '"' && data[at-1] != '"' && data[at-1] != d.escape && !d.startsCell(data, at) {
			return at + 1
		}
	}
	return 0
}

func afterLastBreak(data []byte, from, to, otherwise int) int {
	for ; to > from; to-- {
		if isBreak(data[to-1]) {
			return to
		}
	}
	return otherwise
}

// startsCell reports whether only padding lies between the start of a cell and an offset outside quotes.
func (d *dialect) startsCell(data []byte, at int) bool {
	for at > 0 && d.pads(data[at-1]) {
		at--
	}
	return at == 0 || isBreak(data[at-1]) || bytes.HasSuffix(data[:at], d.delimiter)
}
