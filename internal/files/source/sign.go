package source

import (
	"context"
	"fmt"

	"github.com/zeebo/xxh3"

	"github.com/reprise-flow/reprise/internal/files/s3"
	"github.com/reprise-flow/reprise/internal/weburl"
)

// Sign returns a signature of a path, or of the files that it names as a glob: a number that changes when any of them is
// written, made or removed. It reads no content.
func Sign(ctx context.Context, dir, pattern string) uint64 {
	names, _ := expand(ctx, dir, pattern, listing{}) // what is missing has no names
	return signAll(ctx, dir, pattern, names)
}

// signedURLs has the validators of the URLs that have been signed.
var signedURLs Recent

// SignTable is Sign for the files that Find gives, or for a URL. That is downloaded unless its validators show that it is unchanged.
func SignTable(ctx context.Context, dir, pattern string) uint64 {
	if weburl.Is(pattern) {
		return xxh3.HashString(FetchAll(ctx, &signedURLs, []Fetch{{URL: pattern}})[0].File.Hash) // what fails has no hash
	}
	found, _ := Find(ctx, dir, pattern)
	return signAll(ctx, dir, pattern, found.Names)
}

func signAll(ctx context.Context, dir, pattern string, names []string) uint64 {
	sum := xxh3.New()
	if len(names) == 0 && !s3.IsURL(pattern) {
		names = []string{pattern} // it may be a folder
	}
	for _, name := range names {
		path := Absolute(dir, name)
		if !s3.IsURL(path) {
			s, _ := stampOf(path)
			fmt.Fprintln(sum, name, string(s.appendMark(nil)))
		} else {
			_, version, _ := statObject(ctx, path, name)
			fmt.Fprintln(sum, name, version)
		}
	}
	return sum.Sum64()
}
