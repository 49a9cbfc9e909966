// Package gunzip unpacks gzip streams. A stream can be unpacked only from front to back, by one core, so its speed bounds
// that of a whole run. This decoder takes its input eight bytes at a time and its codes by one look-up, which the general
// libraries do not. The standard one still parses the headers, and lends its errors.
package gunzip
