//go:build unix

package clustertest

import (
	"fmt"
	"net/http"
	"path"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/reprise-flow/reprise/internal/testkit"
)

const (
	slowFiles, rowsPerFile = 96, 200
	// heldFrom is the first file that waits to be released. Three nodes take 2.8 s to reach it, which is past two checkpoints.
	heldFrom = 84
)

// slowBucket serves numbered CSV files. Once it is slow, each takes a tenth of a second, and the last ones wait.
type slowBucket struct {
	mutex   sync.Mutex
	slow    bool
	reads   [slowFiles]int
	waiting int
	release chan struct{}
}

func (b *slowBucket) serve(w http.ResponseWriter, r *http.Request) {
	file, _ := strconv.Atoi(strings.TrimSuffix(path.Base(r.URL.Path), ".csv"))
	b.mutex.Lock()
	slow := b.slow && r.Method == http.MethodGet
	if slow {
		b.reads[file]++
		if file >= heldFrom {
			b.waiting++
		}
	}
	b.mutex.Unlock()
	if slow {
		select {
		case <-b.release:
		case <-time.After(map[bool]time.Duration{false: 100 * time.Millisecond, true: patience}[file >= heldFrom]):
		}
	}
	text := []byte("i\n")
	for row := range rowsPerFile {
		text = fmt.Appendf(text, "%d\n", file*rowsPerFile+row)
	}
	testkit.ServeObject(w, r, string(text))
}

func TestFinishedSlicesOutlastALostNode(t *testing.T) {
	t.Parallel()
	bucket := &slowBucket{release: make(chan struct{})}
	release := sync.OnceFunc(func() { close(bucket.release) })
	defer release()
	c := newCluster(t)
	url := testkit.StandIn(t, bucket.serve)
	c.user = c.with("AWS_ENDPOINT_URL="+url, "AWS_EC2_METADATA_SERVICE_ENDPOINT="+url, "AWS_REGION=us-east-1", "AWS_ACCESS_KEY_ID=KEY", "AWS_SECRET_ACCESS_KEY=secret")
	var paths []string
	for i := range slowFiles {
		paths = append(paths, fmt.Sprintf("s3://bucket/%d.csv", i))
	}
	// Three ports are stored below one source: rows in order, joined rows, and partial results.
	workflow := `
name: kept
operators:
  rows: {type: read_csv, path: [` + strings.Join(paths, ", ") + `]}
  keyed: {type: derive, input: rows, columns: {k: i % 7}}
  some: {type: filter, input: keyed, where: k = 3 and i // 200 % 5 > 0}
  keys: {type: range, count: 7}
  names: {type: derive, input: keys, columns: {k: i, name: "'n' || i"}}
  table: {type: select, input: names, columns: [k, name]}
  joined: {type: join, left: keyed, right: table, keys: [k], view: true}
  grouped: {type: aggregate, input: joined, group_by: [k], columns: {total: sum(i)}}
  result: {type: sort, input: grouped, by: [k]}
`
	file := c.file("kept.yaml", workflow)
	a, b, _ := c.startThree()
	a.command("plan", file).wantExit(0)
	bucket.mutex.Lock()
	bucket.slow = true
	bucket.mutex.Unlock()
	running := a.command("run", file, "--json")
	eventually(t, func() error {
		bucket.mutex.Lock()
		defer bucket.mutex.Unlock()
		if bucket.waiting < 3 {
			return fmt.Errorf("%d nodes have reached the last files", bucket.waiting)
		}
		return nil
	})
	b.kill()
	release()
	r := completed(running)
	if reason := r.step(t, "rows").Reason; r.Restarts == 0 || !strings.Contains(reason, "were finished before") {
		t.Errorf("after %d restarts, the reader ran because %s", r.Restarts, reason)
	}
	// The second file was the lost node's, and the last before the wait was in no checkpoint.
	bucket.mutex.Lock()
	if reads := bucket.reads; reads[0] != 1 || reads[1] != 1 || reads[2] != 1 || reads[heldFrom-1] < 2 {
		t.Errorf("the files were read %v times", reads)
	}
	bucket.mutex.Unlock()
	t.Log(r.step(t, "rows").Reason)

	wantText(t, "the sums", a.result(file), sumsAnswer(slowFiles*rowsPerFile))
	some := []byte("i,k\n")
	for i := 3; i < slowFiles*rowsPerFile; i += 7 {
		if i/rowsPerFile%5 > 0 {
			some = fmt.Appendf(some, "%d,3\n", i)
		}
	}
	wantText(t, "the filtered rows", a.command("show", file, "some", "--format", "csv").wantExit(0), string(some))
	if joined := a.command("show", file, "joined", "--format", "csv").wantExit(0); strings.Count(joined, "\n") != 1+slowFiles*rowsPerFile {
		t.Errorf("the join has %d lines", strings.Count(joined, "\n"))
	}
	// What the second start saved serves a run with fewer files.
	c.file("kept.yaml", strings.Replace(workflow, ", "+paths[slowFiles-1], "", 1))
	a.run(file)
	wantText(t, "the sums of fewer files", a.result(file), sumsAnswer((slowFiles-1)*rowsPerFile))
}
