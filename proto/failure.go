package proto

import (
	"errors"
	"fmt"
	"strings"
)

// Error makes a Failure an error.
func (f *Failure) Error() string { return f.GetMessage() }

// Invalidf returns the failure of a request that is wrong in itself.
func Invalidf(format string, args ...any) *Failure {
	return &Failure{Kind: FailureKind_FAILURE_KIND_INVALID, Message: Clean(fmt.Sprintf(format, args...))}
}

// Unavailablef returns the failure of a node that cannot serve a request now.
func Unavailablef(format string, args ...any) *Failure {
	return &Failure{Kind: FailureKind_FAILURE_KIND_UNAVAILABLE, Message: Clean(fmt.Sprintf(format, args...))}
}

// FailureOf returns the Failure that err holds, or a new one of the kind FAILED.
func FailureOf(err error) *Failure {
	if f, ok := errors.AsType[*Failure](err); ok {
		return f
	}
	return &Failure{Kind: FailureKind_FAILURE_KIND_FAILED, Message: Clean(err.Error())}
}

// Clean makes text fit for a string field: a message with invalid UTF-8 in one cannot be encoded.
func Clean(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }
