package workflow

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/internal/weburl"
	pb "github.com/reprise-flow/reprise/proto"
)

// sqlText is some SQL and where it comes from.
type sqlText struct {
	text, file string
	// lines is nil unless the text is a setting. It then holds the workflow's lines from the text's first, which is at line.
	lines []string
	line  int
}

// newSQLText returns the content of a file, which may have a byte-order mark.
func newSQLText(file string, content []byte) *sqlText {
	text, _ := io.ReadAll(transform.NewReader(bytes.NewReader(content), unicode.BOMOverride(encoding.Nop.NewDecoder()))) // decoding cannot fail
	return &sqlText{text: string(text), file: file, line: 1}
}

// checkEncoding returns a problem if the text is not UTF-8.
func (s *sqlText) checkEncoding() error {
	if utf8.ValidString(s.text) {
		return nil
	}
	return &expr.Error{At: expr.Position(strings.IndexRune(s.text, utf8.RuneError) + 1), Err: errors.New("not valid UTF-8; save the file in that encoding")}
}

// locate returns the line of the file that holds a position, its number, and the bytes before the position in it.
func (s *sqlText) locate(at expr.Position) (text string, line, offset int) {
	before := s.text[:min(max(int(at)-1, 0), len(s.text))]
	start, index := strings.LastIndexByte(before, '\n')+1, strings.Count(before, "\n")
	text, _, _ = strings.Cut(s.text[start:], "\n")
	text, offset = strings.TrimSuffix(text, "\r"), len(before)-start
	if s.lines == nil {
		return text, s.line + index, min(offset, len(text))
	}
	if index < len(s.lines) {
		if indent := strings.LastIndex(s.lines[index], text); indent >= 0 {
			return strings.TrimSuffix(s.lines[index], "\r"), s.line + index, indent + min(offset, len(text))
		}
	}
	return text, s.line, min(offset, len(text)) // YAML has folded or unquoted it
}

// excerptRunes is how much of a line is shown on each side of a mark.
const excerptRunes = 100

// problem describes an error, with the line and a mark if it has a position.
func (s *sqlText) problem(operator string, err error) *pb.Problem {
	problem := &pb.Problem{File: pb.Clean(s.file), Operator: pb.Clean(operator), Message: pb.Clean(err.Error())}
	placed, ok := errors.AsType[*expr.Error](err)
	if !ok || placed.At == 0 {
		return problem
	}
	text, line, offset := s.locate(placed.At)
	text = strings.ReplaceAll(text, "\t", " ")
	masked, column := []rune(weburl.Mask(text)), utf8.RuneCountInString(text[:offset])
	before, after := masked[:column], masked[column:]
	if s.file != "" {
		problem.Line, problem.Column = int32(line), int32(len(before)+1)
	}
	before, after = before[max(len(before)-excerptRunes, 0):], after[:min(len(after), excerptRunes)]
	problem.Excerpt = pb.Clean(string(before)+string(after)) + "\n" + strings.Repeat(" ", len(before)) + "^"
	return problem
}
