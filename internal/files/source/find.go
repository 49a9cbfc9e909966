package source

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/reprise-flow/reprise/internal/files/errand"
	"github.com/reprise-flow/reprise/internal/files/s3"
	"github.com/reprise-flow/reprise/internal/format/filetype"
	"github.com/reprise-flow/reprise/internal/lazy"
)

// Spark, Hadoop and their kin leave these beside a table's files. Other names that begin with _ may be users' own.
var (
	markerFile   = lazy.Regexp(`^_(SUCCESS|FAILED|metadata|common_metadata)$|^_(started|committed)_(vacuum)?\d+$|\.crc$|_\$folder\$$`)
	markerFolder = lazy.Regexp(`^_(spark_metadata|symlink_format_manifest)$`)
	// These hold rows that a job has not finished writing.
	unfinishedFile   = lazy.Regexp(`\._COPYING_$`)
	unfinishedFolder = lazy.Regexp(`^_(temporary|impala_insert_staging)$|^__magic`)
	deltaLog         = lazy.Regexp(`^_delta_log$`)
)

// mayBeMarker rules out most paths quicker than the expressions above.
func mayBeMarker(path string) bool {
	return strings.HasPrefix(path, "_") || strings.Contains(path, "/_") ||
		strings.HasSuffix(path, ".crc") || strings.HasSuffix(path, "$") || strings.HasSuffix(path, "_")
}

// Found is the files of a table.
type Found struct {
	// Names are in order, and spelled as the pattern is.
	Names []string
	// Warning is "", or says which files were passed over although they may hold rows.
	Warning string
	// Others, which the caller may set, are the nodes that share the work of Fingerprint.
	Others []errand.Node

	dir, pattern string
	listed       listing
}

// listing has what the search for a pattern has learned of each object, by its URL.
type listing map[string]objectFacts

// objectFacts is what a bucket's listing said of an object. If asked is set, the object itself was asked about, and Info is that answer.
type objectFacts struct {
	s3.Entry
	asked bool
}

// Find is Expand for a reader. A folder stands for all files below it, and both folders and wildcards pass over the
// markers and unfinished files of Spark and the like, unless the pattern spells out their names.
func Find(ctx context.Context, dir, pattern string) (Found, error) {
	found := Found{dir: dir, pattern: pattern, listed: listing{}}
	names, err := expand(ctx, dir, pattern, found.listed)
	isFolder := errors.Is(err, errFolder)
	if isFolder {
		names, err = expandFolder(ctx, dir, pattern, found.listed)
	}
	if err != nil {
		return Found{}, err
	}
	found.Names = make([]string, 0, len(names))
	var unfinished []string
	spelled := strings.Split(filepath.ToSlash(pattern), "/")
	for _, name := range names {
		if !mayBeMarker(filepath.ToSlash(name)) {
			found.Names = append(found.Names, name)
			continue
		}
		parts := strings.Split(filepath.ToSlash(name), "/")
		folders, file := parts[:len(parts)-1], parts[len(parts)-1:]
		switch {
		case hasUnasked(folders, deltaLog, spelled):
			return Found{}, fmt.Errorf("%s is the log of a Delta Lake table, whose files also hold rows that were deleted or replaced; "+
				"read the table in a python operator, or write a glob that leaves the log out", name)
		case hasUnasked(file, markerFile, spelled), hasUnasked(folders, markerFolder, spelled):
		case hasUnasked(file, unfinishedFile, spelled), hasUnasked(folders, unfinishedFolder, spelled):
			unfinished = append(unfinished, name)
		default:
			found.Names = append(found.Names, name)
		}
	}
	if len(found.Names) == 0 {
		return Found{}, fmt.Errorf("%s has only markers and unfinished files, such as %s", pattern, names[0])
	}
	if len(unfinished) > 0 {
		found.Warning = fmt.Sprintf("passed over what a job has not finished writing: %s (%d in all)", unfinished[0], len(unfinished))
	}
	if isFolder {
		err = checkOneKind(pattern, found.Names)
	}
	return found, err
}

// hasUnasked reports whether one of some parts of a path is a marker that no part of the pattern spells out.
func hasUnasked(parts []string, marker func() *regexp.Regexp, pattern []string) bool {
	return slices.ContainsFunc(parts, func(part string) bool {
		mark := marker().FindString(part)
		return mark != "" && !slices.ContainsFunc(pattern, func(wanted string) bool {
			return wanted == part || strings.Contains(wanted, mark) && doublestar.MatchUnvalidated(wanted, part)
		})
	})
}

// expandFolder returns the files at any depth below a folder, but for hidden ones.
func expandFolder(ctx context.Context, dir, folder string, listed listing) (names []string, err error) {
	if s3.IsURL(folder) {
		names, err = objectsBelow(ctx, folder, listed)
	} else {
		names, err = globFiles(dir, folder, "**/*")
	}
	if err != nil {
		return nil, cannotRead(folder, err)
	}
	if len(names) == 0 {
		return nil, fmt.Errorf("the folder %s has no files", folder)
	}
	return names, nil
}

// checkOneKind refuses a folder whose files have several extensions. A text reader would take a README for rows.
func checkOneKind(folder string, names []string) error {
	counts := map[string]int{}
	usual := names[0]
	for _, name := range names {
		counts[extensionOf(name)]++
		if counts[extensionOf(name)] > counts[extensionOf(usual)] {
			usual = name
		}
	}
	odd := slices.IndexFunc(names, func(name string) bool { return extensionOf(name) != extensionOf(usual) })
	if odd < 0 {
		return nil
	}
	return fmt.Errorf("the folder %s has files of several kinds, such as %s and %s; name those to read with a glob such as %s/**/*%s",
		folder, usual, names[odd], strings.TrimSuffix(folder, "/"), filepath.Ext(usual))
}

func extensionOf(name string) string { return filetype.Extension(filepath.ToSlash(name)) }
