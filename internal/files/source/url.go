package source

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/reprise-flow/reprise/internal/files/web"
	"github.com/reprise-flow/reprise/internal/weburl"
)

// The file at an http(s):// URL is downloaded whole, and then hashed and read as a local file is. So its key is that of its content,
// and nothing that the server does during a run reaches the reader. Validators only spare the download.

// urlsAtOnce is how many URLs are asked for side by side.
const urlsAtOnce = 6

// Fetch is a URL to fingerprint.
type Fetch struct {
	URL string
	// Holds reports whether what the server said at some time may be used without asking again. If it is nil, nothing may.
	Holds func(asked time.Time) bool
	// Forced has the file downloaded, whatever is known of it.
	Forced bool
}

// Fetched is the outcome of a Fetch.
type Fetched struct {
	File File
	// Warning is "", or says why the file may be incomplete.
	Warning string
	Err     error
}

// lastAnswer is what is remembered of a URL.
type lastAnswer struct {
	web.Answer
	Hash  string
	Asked time.Time
}

// FetchAll fingerprints some URLs. Their files can be opened on this machine alone.
func FetchAll(ctx context.Context, memory Memory, fetches []Fetch) []Fetched {
	keys := make([]string, len(fetches))
	outcomes := make([]Fetched, len(fetches))
	for i, fetch := range fetches {
		keys[i] = fmt.Sprintf("url %x", sha256.Sum256([]byte(fetch.URL)))
		outcomes[i].Err = context.Canceled // unless its turn comes
	}
	gather(ctx, memory, keys).each(ctx, len(fetches), urlsAtOnce, func(i int, memory Memory) bool {
		outcomes[i] = fetches[i].fingerprint(ctx, memory, keys[i])
		return true
	})
	return outcomes
}

func (f Fetch) fingerprint(ctx context.Context, memory Memory, key string) (outcome Fetched) {
	name := weburl.Name(f.URL)
	last, known := RecallJSON[lastAnswer](ctx, memory, key)
	if known = known && !f.Forced && touchKept(last.Hash, last.Size); !known {
		last = lastAnswer{}
	}
	outcome.File = File{Path: name, Name: name}
	if !known || f.Holds == nil || !f.Holds(last.Asked) {
		var err error
		if last, outcome.File.hashed, err = f.ask(ctx, last); err != nil {
			return Fetched{Err: fmt.Errorf("cannot read %s: %w", name, err)}
		}
		RememberJSON(ctx, memory, key, last)
	}
	outcome.File.Size, outcome.File.Hash = last.Size, last.Hash
	if last.MayBeCut {
		outcome.Warning = "the server gives no length for " + name + ", so a download that was cut short would go unnoticed"
	}
	return outcome
}

// ask returns what the server says now. If that is new content, it is kept, and its sums are returned too.
func (f Fetch) ask(ctx context.Context, last lastAnswer) (lastAnswer, *hashed, error) {
	u, err := weburl.Parse(f.URL)
	if err != nil {
		return last, nil, err
	}
	draft, err := newDraft()
	if err != nil {
		return last, nil, err
	}
	defer draft.discard()
	last.Asked = time.Now()
	answer, err := web.Download(ctx, u, last.Version, draft.File)
	if _, local := errors.AsType[*fs.PathError](err); local {
		err = cannotKeep(err)
	}
	if err != nil || answer.Unchanged {
		return last, nil, err
	}
	sums, err := File{Name: "its download", Size: answer.Size}.sumBlocks(ctx, draft, nil)
	if err != nil {
		return last, nil, err
	}
	return lastAnswer{answer, sums.hash(), last.Asked}, newHashed(sums), draft.keep(sums.hash())
}

// IsDownload reports whether the file came from an http(s):// URL, and so is only on the machine that fingerprinted it.
func (f File) IsDownload() bool { return weburl.Is(f.Path) }

// localPath returns where the content of a file or download is.
func (f File) localPath() string {
	if f.IsDownload() {
		return keptPath(f.Hash)
	}
	return f.Path
}

// verifyDownload is verify for a download. One that is damaged is removed, so that the next run fetches it again.
func (f File) verifyDownload(ctx context.Context, onlyRead bool) error {
	kept := f
	kept.Path = f.localPath()
	err := kept.verify(ctx, onlyRead)
	if errors.Is(err, ErrChanged) {
		_ = os.Remove(kept.Path)
		return fmt.Errorf("the download of %s was damaged, removed or %w", f.Name, ErrChanged)
	}
	return err
}
