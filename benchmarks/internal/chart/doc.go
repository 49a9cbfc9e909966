// Package chart draws the README's picture as SVG. It has no background, and its colours suit light and dark pages alike.
// It cannot fail.
package chart
