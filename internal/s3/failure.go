package s3

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"

	"github.com/minio/minio-go/v7"
)

// ErrReplaced says that an object no longer has the ETag that a read demanded.
var ErrReplaced = errors.New("the object was replaced")

// ErrResized says that an object does not have the size that a read demanded.
var ErrResized = errors.New("the object has another size")

// fail turns the library's error, or nil, into this package's.
func (o Object) fail(op string, err error) error {
	if err == nil {
		return nil
	}
	return &fs.PathError{Op: op, Path: o.String(), Err: o.cause(err)}
}

func (o Object) cause(err error) error {
	answer := minio.ToErrorResponse(err)
	switch {
	case errors.Is(err, context.Canceled):
		return context.Canceled
	case errors.Is(err, ErrReplaced), answer.StatusCode == http.StatusPreconditionFailed:
		return ErrReplaced
	case errors.Is(err, ErrResized), answer.StatusCode == http.StatusRequestedRangeNotSatisfiable:
		return ErrResized
	case answer.Code == minio.NoSuchKey:
		return fs.ErrNotExist
	case answer.Code == minio.NoSuchBucket:
		return fmt.Errorf("there is no bucket %q at %s", o.Bucket, o.client.EndpointURL().Host)
	case answer.StatusCode == http.StatusForbidden, answer.StatusCode == http.StatusUnauthorized:
		return fmt.Errorf("%s refused access (%s); check the AWS credentials and what they may do", o.client.EndpointURL().Host, answer.Code)
	case answer.Code != "":
		return fmt.Errorf("%s answered %s: %.200s", o.client.EndpointURL().Host, answer.Code, answer.Message)
	}
	return errors.New(err.Error()) // A closed connection wraps io.EOF.
}
