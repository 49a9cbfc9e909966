package source

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/reprise-flow/reprise/internal/files/s3"
	"github.com/reprise-flow/reprise/internal/suggest"
)

const suggestTimeout = 2 * time.Second

// expandObjects is Expand for an s3:// URL.
func expandObjects(ctx context.Context, pattern string, listed listing) ([]string, error) {
	object, err := s3.At(pattern)
	if err != nil {
		return nil, cannotRead(pattern, err)
	}
	if object.IsFolder() {
		return nil, isPrefix(pattern)
	}
	info, absence := object.Stat(ctx)
	switch {
	case absence == nil:
		listed[pattern] = objectFacts{Entry: s3.Entry{Info: info}, asked: true}
		return []string{pattern}, nil
	// To those who may list only some prefixes, a key that is missing may be forbidden.
	case !errors.Is(absence, fs.ErrNotExist) && !errors.Is(absence, s3.ErrDenied):
		return nil, cannotRead(pattern, absence)
	case strings.ContainsAny(object.Key, wildcards):
		return globObjects(ctx, object, listed)
	}
	switch isFolder, err := asFolder(object).HasKeys(ctx); {
	case isFolder:
		return nil, isPrefix(pattern)
	case errors.Is(absence, s3.ErrDenied):
		return nil, cannotRead(pattern, absence)
	case err != nil && !errors.Is(err, s3.ErrDenied):
		return nil, cannotRead(pattern, err)
	}
	return nil, missingObject(ctx, object)
}

func asFolder(object s3.Object) s3.Object {
	if object.IsFolder() {
		return object
	}
	return object.WithKey(object.Key + "/")
}

// globObjects returns the URLs of the objects that an object's key matches as a glob.
func globObjects(ctx context.Context, pattern s3.Object, listed listing) ([]string, error) {
	glob := pattern.Key
	if !doublestar.ValidatePattern(glob) {
		return nil, fmt.Errorf("glob %s: %w", pattern, doublestar.ErrBadPattern)
	}
	fixed := strings.IndexAny(glob, wildcards+`\`)
	deep := strings.Contains(glob[fixed:], "/") || strings.Contains(glob[fixed:], "**")
	urls, err := listed.add(ctx, pattern.WithKey(glob[:fixed]), deep, func(key string) bool {
		return doublestar.MatchUnvalidated(glob, key) && !hidden(glob, key)
	})
	if err != nil {
		return nil, fmt.Errorf("glob %s: %w", pattern, withoutPath(err))
	}
	if len(urls) == 0 {
		return nil, fmt.Errorf("no file matches %s", pattern)
	}
	return urls, nil
}

// objectsBelow returns the URLs of the objects at any depth in a folder, but for hidden ones.
func objectsBelow(ctx context.Context, url string, listed listing) ([]string, error) {
	object, err := s3.At(url)
	if err != nil {
		return nil, err
	}
	folder := asFolder(object)
	return listed.add(ctx, folder, true, func(key string) bool { return !hidden("", strings.TrimPrefix(key, folder.Key)) })
}

// add lists the wanted objects whose keys have a prefix, and returns their URLs in order.
func (l listing) add(ctx context.Context, prefix s3.Object, deep bool, wanted func(key string) bool) ([]string, error) {
	entries, err := prefix.Entries(ctx, deep)
	var urls []string
	for _, entry := range entries {
		if found := prefix.WithKey(entry.Key); !found.IsFolder() && wanted(entry.Key) {
			url := found.String()
			urls = append(urls, url)
			l[url] = objectFacts{Entry: entry}
		}
	}
	slices.Sort(urls)
	return slices.Compact(urls), err
}

// hidden reports whether a key has a part that begins with a dot, and that no part of the glob names with its dot.
func hidden(glob, key string) bool {
	return slices.ContainsFunc(strings.Split(key, "/"), func(part string) bool {
		return strings.HasPrefix(part, ".") && !slices.ContainsFunc(strings.Split(glob, "/"), func(wanted string) bool {
			return strings.HasPrefix(wanted, ".") && doublestar.MatchUnvalidated(wanted, part)
		})
	})
}

func isPrefix(url string) error {
	return fmt.Errorf("%s %w; name its files with a glob such as %s/*", url, errFolder, strings.TrimSuffix(url, "/"))
}

func missingObject(ctx context.Context, object s3.Object) error {
	// The listing only improves the message, and a large one is not worth waiting for.
	ctx, cancel := context.WithTimeout(ctx, suggestTimeout)
	defer cancel()
	keys, _ := object.WithKey(object.Key[:strings.LastIndex(object.Key, "/")+1]).List(ctx, false)
	if len(keys) == 0 {
		return fmt.Errorf("no such file: %s", object)
	}
	for i, key := range keys {
		keys[i] = object.WithKey(key).String()
	}
	return fmt.Errorf("no such file: %w", suggest.Unknown("path", object.String(), keys))
}

// coversObject reports whether both are URLs in one bucket, and the first is a folder or glob that holds the second.
func coversObject(pattern, url string) bool {
	glob, globErr := s3.Parse(pattern)
	target, targetErr := s3.Parse(url)
	if globErr != nil || targetErr != nil || glob.Bucket != target.Bucket {
		return false
	}
	if strings.HasPrefix(url, strings.TrimSuffix(pattern, "/")+"/") {
		return true
	}
	matched, err := doublestar.Match(glob.Key, target.Key)
	return err == nil && matched
}
