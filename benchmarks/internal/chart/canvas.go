package chart

import (
	"bytes"
	"fmt"
	"html"
)

// canvas collects SVG elements.
type canvas struct{ bytes.Buffer }

func (c *canvas) box(x, y, width, height float64, colour string) {
	fmt.Fprintf(c, `<rect x="%.1f" y="%.1f" width="%.1f" height="%.1f" fill="%s"/>`+"\n", x, y, width, height, colour)
}

// text writes on a baseline. The anchor is start, middle or end.
func (c *canvas) text(x, y float64, anchor, text string) {
	fmt.Fprintf(c, `<text x="%.1f" y="%.1f" text-anchor="%s">%s</text>`+"\n", x, y, anchor, html.EscapeString(text))
}

func (c *canvas) heading(y float64, text string) {
	fmt.Fprintf(c, `<text x="%d" y="%.1f" font-size="15" font-weight="600">%s</text>`+"\n", margin, y, html.EscapeString(text))
}
