package warehouse

import (
	"context"
	"errors"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/reprise-flow/reprise/internal/files/s3"
)

// IsS3 reports whether a warehouse is named by an s3:// URL.
func IsS3(warehouse string) bool { return s3.IsURL(warehouse) }

// IsRemote reports whether the warehouse is on S3.
func (w *Warehouse) IsRemote() bool { return IsS3(w.String()) }

// bucket is the store under an S3 prefix. What the server has accepted is durable, so sync means nothing here.
// Package s3 puts a time limit on each request.
type bucket struct{ root s3.Object }

// RetryUntil returns the same warehouse, except that a call no longer retries a busy S3 server once ctx has ended. A
// call that succeeds at its first try still works after that.
func (w *Warehouse) RetryUntil(ctx context.Context) *Warehouse {
	impatient := *w
	impatient.store = retryUntil(ctx, w.store)
	return &impatient
}

// RemoveIfQuick is Remove that waits only briefly for a busy S3 server. It suits results that a later sweep would find
// again.
func (w *Warehouse) RemoveIfQuick(location string) error {
	const patience = 2 * time.Second
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	return w.RetryUntil(ctx).Remove(location)
}

// retryUntil passes the context to the bucket, if there is one under the store's wrappers.
func retryUntil(ctx context.Context, s store) store {
	switch s := s.(type) {
	case bucket:
		return bucket{s.root.RetryUntil(ctx)}
	case relieved:
		s.store = retryUntil(ctx, s.store)
		return s
	case gated:
		s.store = retryUntil(ctx, s.store)
		return s
	}
	return s
}

func (b bucket) object(name string) s3.Object { return b.root.WithKey(path.Join(b.root.Key, name)) }

func (b bucket) prefix(dir string) s3.Object {
	return b.root.WithKey(strings.TrimPrefix(b.object(dir).Key+"/", "/"))
}

func (b bucket) path(name string) string { return strings.TrimSuffix(b.object(name).String(), "/") }

func (bucket) tempDir() string { return os.TempDir() }

func (b bucket) establish(marker []byte) error { return b.writeIfAbsent(markerName, marker) }

func (b bucket) writeIfAbsent(name string, content []byte) error {
	return b.object(name).PutIfAbsent(context.Background(), content)
}

func (b bucket) read(name string) ([]byte, error) {
	return b.object(name).ReadAll(context.Background())
}

func (b bucket) write(name string, content []byte, _ bool) error {
	return b.object(name).Put(context.Background(), content)
}

func (bucket) makeFolder(string) error { return nil }

func (b bucket) create(name string) (sink, error) {
	object := b.object(name)
	return &upload{Upload: object.Upload(), object: object}, nil
}

func (b bucket) open(name string, size int64) (blob, error) {
	return download{b.object(name), size}, nil
}

func (b bucket) list(dir string) (found listing, err error) {
	keys, err := b.prefix(dir).List(context.Background(), false)
	for _, key := range keys {
		if !strings.HasSuffix(key, "/") {
			found.files = append(found.files, path.Base(key))
		} else if key != b.prefix(dir).Key {
			found.folders = append(found.folders, path.Base(key))
		}
	}
	return found, err
}

func (b bucket) exists(name string) (bool, error) {
	_, err := b.object(name).Stat(context.Background())
	return err == nil, unlessAbsent(err)
}

func (b bucket) remove(name string) error { return b.object(name).Delete(context.Background()) }

func (b bucket) removeResult(location string) error {
	group, ctx := errgroup.WithContext(context.Background())
	group.SetLimit(filesAtOnce)
	group.Go(func() error {
		b.prefix(location).AbortUploads(ctx)
		return nil
	})
	keys, err := b.prefix(location).List(ctx, true)
	// Most locations that are removed have no manifest, and so take one round trip.
	if slices.Contains(keys, b.object(path.Join(location, manifestName)).Key) && holdsNewer(b, location) {
		keys = nil
	}
	for _, key := range keys {
		if resultFile().MatchString(strings.TrimPrefix(key, b.prefix(location).Key)) {
			group.Go(func() error { return b.root.WithKey(key).Delete(ctx) })
		}
	}
	return errors.Join(err, group.Wait())
}

// upload is a bucket's sink.
type upload struct {
	*s3.Upload
	object   s3.Object
	finished bool
}

func (u *upload) finish(bool) error {
	err := u.Commit()
	u.finished = u.finished || err == nil
	return err
}

func (u *upload) abandon() {
	u.Abort()
	if u.finished {
		_ = u.object.Delete(context.Background())
	}
}

// download is a bucket's blob.
type download struct {
	object s3.Object
	size   int64
}

func (d download) fill(into []byte, offset int64) error {
	err := d.object.ReadRange(context.Background(), into, offset, s3.Info{Size: d.size})
	if errors.Is(err, s3.ErrResized) {
		return damaged("%s does not have its %d bytes", path.Base(d.object.Key), d.size)
	}
	return err
}

func (download) close() {}
