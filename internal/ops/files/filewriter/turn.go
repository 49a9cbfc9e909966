package filewriter

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"time"
)

// This file holds how writers of one folder keep from mixing their partitions.

// turn is a writer's right to change a folder.
type turn interface {
	// check fails if another writer has taken it.
	check(ctx context.Context) error
	release()
}

// lockRetry is how often a writer tries for a folder that another holds.
const lockRetry = 20 * time.Millisecond

// takeTurn waits for the lock on the folder, which the system releases if a process dies.
func (f localFolder) takeTurn(ctx context.Context) (turn, error) {
	if err := os.MkdirAll(string(f), 0o777); err != nil {
		return nil, err
	}
	dir, err := os.Open(string(f))
	if err != nil {
		return nil, err
	}
	for isLockedElsewhere(dir) {
		select {
		case <-time.After(lockRetry):
		case <-ctx.Done():
			return nil, errors.Join(ctx.Err(), dir.Close())
		}
	}
	return lockedFolder{dir}, nil
}

type lockedFolder struct{ dir *os.File }

func (lockedFolder) check(context.Context) error { return nil }

func (l lockedFolder) release() { _ = l.dir.Close() }

// tokenName is the hidden object that names the writer whose turn it is.
const tokenName = ".reprise-writer"

// releaseTime is how long a writer tries to remove its token. One that stays is only replaced by the next.
const releaseTime = 5 * time.Second

var errOvertaken = errors.New("another run has begun to write the same folder, so this one stops")

// takeTurn takes the folder from any other writer. S3 has no lock that ends with its holder.
func (f s3Folder) takeTurn(ctx context.Context) (turn, error) {
	t := token{f, rand.Text()}
	return t, f.object(tokenName).Put(ctx, []byte(t.text))
}

type token struct {
	folder s3Folder
	text   string
}

func (t token) check(ctx context.Context) error {
	found, err := t.folder.read(ctx, tokenName)
	if errors.Is(err, fs.ErrNotExist) || err == nil && string(found) != t.text {
		return errOvertaken
	}
	return err
}

func (t token) release() {
	ctx, cancel := context.WithTimeout(context.Background(), releaseTime)
	defer cancel()
	if t.check(ctx) == nil {
		_ = t.folder.remove(ctx, tokenName)
	}
}
