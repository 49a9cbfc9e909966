package database

import (
	"context"
	"database/sql/driver"
	"errors"
	"io"
	"net"

	"github.com/go-sql-driver/mysql"
	"github.com/jackc/pgx/v5/pgconn"
)

var errConnectionLost = errors.New("the connection was lost")

// networkError gives one wording to the many ways in which drivers say that a server cannot be reached, or has gone.
func networkError(err error) error {
	if failure, ok := errors.AsType[*net.OpError](err); ok && failure.Op == "dial" {
		return failure.Err
	} else if errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return err
	} else if ok {
		return errConnectionLost
	}
	for _, lost := range []error{io.EOF, io.ErrUnexpectedEOF, driver.ErrBadConn, mysql.ErrInvalidConn, pgconn.ErrConnClosed} {
		if errors.Is(err, lost) {
			return errConnectionLost
		}
	}
	return err
}
