package source

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/reprise-flow/reprise/internal/files/s3"
)

// objectsAtOnce is how many objects are asked about side by side.
const objectsAtOnce = 16

// Fingerprint fingerprints the files of a table. A file that is as it was costs one look at its stamp, and such an object
// no request. The error is that of the first file that fails.
func (t Found) Fingerprint(ctx context.Context, memory Memory) ([]File, error) {
	return t.fingerprint(ctx, memory, time.Now())
}

func (t Found) fingerprint(ctx context.Context, memory Memory, began time.Time) ([]File, error) {
	name := fingerprintKey + Absolute(t.dir, t.pattern)
	recalled := make(chan map[string]*string, 1)
	go func() { recalled <- recallBundle[string](ctx, memory, name, len(t.Names)) }()
	looks := t.lookAtAll(ctx, began)
	bundled := <-recalled

	files := make([]File, len(looks))
	var lacking []*look
	var places []int
	var keys []string
	for i, l := range looks {
		if known := bundled[l.Name]; known != nil && l.take(*known) {
			files[i] = l.File
		} else {
			lacking = append(lacking, l)
			places = append(places, i)
			keys = append(keys, fingerprintKey+l.Path)
		}
	}
	gathered := gather(ctx, memory, keys)
	shareHashing(ctx, t.Others, gathered, lacking)
	atOnce := filesAtOnce
	if s3.IsURL(t.pattern) {
		atOnce = objectsAtOnce
	}
	failures := make([]error, len(lacking))
	gathered.each(ctx, len(lacking), atOnce, func(n int, memory Memory) bool {
		l := lacking[n]
		failures[n] = l.complete(ctx, memory)
		files[places[n]] = l.File
		return failures[n] == nil
	})
	if err := cmp.Or(ctx.Err(), cmp.Or(failures...)); err != nil {
		return nil, err
	}
	lacked := 0
	for _, l := range lacking {
		if l.lasts {
			lacked++
		}
	}
	if outgrown(lacked, len(files)) {
		var all bundle[string]
		for _, l := range looks {
			if l.lasts {
				all.add(l.Name, l.mark+l.Hash)
			}
		}
		all.remember(ctx, memory, name)
	}
	return files, nil
}

// lookAtAll returns a look for each file, unless the context ends.
func (t Found) lookAtAll(ctx context.Context, began time.Time) []*look {
	all := make([]look, len(t.Names))
	looks := make([]*look, len(all))
	for i := range looks {
		looks[i] = &all[i]
	}
	var known devices
	sideBySide(ctx, len(all), filesAtOnce, func(i int) bool {
		name := t.Names[i]
		if s3.IsURL(name) {
			all[i] = lookAtObject(name, name, t.listed[name])
		} else {
			all[i] = lookAtFile(Absolute(t.dir, name), name, began, &known)
		}
		return true
	})
	return looks
}

// look is a file on its way to being fingerprinted.
type look struct {
	File
	// mark spells what is known of the file without reading it or asking for it, or is "". A hash is remembered behind its mark.
	mark string
	// lasts says that the hash holds for as long as the file has that mark.
	lasts bool
	// listed is what the search has learned of an object.
	listed objectFacts
	// shared has the sums of the file's blocks, if several nodes have made them.
	shared blockSums
	err    error
}

// take sets the hash from a remembered value, if that was made for the same mark.
func (l *look) take(remembered string) bool {
	hash, ok := strings.CutPrefix(remembered, l.mark)
	if l.mark == "" || !ok {
		return false
	}
	l.Hash = hash
	l.lasts = true
	return true
}

// recall sets the hash, if memory has it.
func (l *look) recall(ctx context.Context, memory Memory) bool {
	if l.mark == "" {
		return false
	}
	known, ok := memory.Recall(ctx, fingerprintKey+l.Path)
	return ok && l.take(string(known))
}

// complete recalls the hash, or else works it out.
func (l *look) complete(ctx context.Context, memory Memory) error {
	if l.err != nil {
		return l.err
	}
	if l.recall(ctx, memory) {
		return nil
	}
	var err error
	if s3.IsURL(l.Path) {
		err = l.askServer(ctx, memory)
	} else {
		err = l.hashContent(ctx)
	}
	if err == nil && l.lasts {
		memory.Remember(ctx, fingerprintKey+l.Path, []byte(l.mark+l.Hash))
	}
	return err
}
