package python

import (
	"bytes"
	"io"
	"slices"
	"strings"
)

const (
	// longestLine is where output without a line end is cut.
	longestLine = 64 << 10
	lastLines   = 10
)

// relay passes what a process prints to a log, line by line and without secrets, and returns the last lines.
func relay(pipe io.Reader, redact func(string) string, log func(...string)) (last []string) {
	buffer := make([]byte, longestLine)
	held := 0
	for {
		n, err := pipe.Read(buffer[held:])
		held += n
		// A progress bar ends its lines with a carriage return.
		whole := bytes.LastIndexAny(buffer[:held], "\r\n") + 1
		if err != nil || whole == 0 && held == len(buffer) {
			whole = held
		}
		if lines := strings.FieldsFunc(redact(string(buffer[:whole])), func(c rune) bool { return c == '\r' || c == '\n' }); len(lines) > 0 {
			log(lines...)
			last = append(last, slices.DeleteFunc(slices.Clone(lines), isBridgeFrame)...)
			last = last[max(len(last)-lastLines, 0):]
		}
		held = copy(buffer, buffer[whole:held])
		if err != nil {
			return last
		}
	}
}

// isBridgeFrame reports whether a line of the stack that Python prints as it crashes is about code that is not the user's.
func isBridgeFrame(line string) bool { return strings.HasPrefix(line, `  File "<reprise>/`) }

func (p *process) log(lines ...string) {
	p.reassigning.RLock()
	defer p.reassigning.RUnlock()
	p.env.Log(lines...)
}

func (p *process) redact(text string) string {
	p.reassigning.RLock()
	defer p.reassigning.RUnlock()
	return p.call.unkeyed().Redact(text)
}
