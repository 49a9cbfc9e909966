package source

import (
	"context"
	"encoding/json"
	"sync/atomic"

	"github.com/reprise-flow/reprise/internal/files/errand"
	"github.com/reprise-flow/reprise/internal/files/s3"
)

// A task's questions weigh between so many bytes together.
const leastWeight, mostWeight = 4 << 20, 256 << 20

// Answered counts the questions about files that this process has answered for an Inspector.
var Answered atomic.Int64

// Inspector is Inspect for a cluster: any node that sees the very same file may answer a question about it. Questions and
// answers travel as JSON, which is how facts are remembered.
type Inspector[Q, A any] struct {
	// Name must change whenever the same question could get another answer.
	Name   string
	Answer func(ctx context.Context, f File, handle Handle, about Q) (A, error)
}

// Question asks something about a file.
type Question[Q any] struct {
	File  File
	About Q
	// Weight is the work of answering, as the bytes of text that take as long to survey.
	Weight int64
}

// encodedQuestion is a Question on its way.
type encodedQuestion struct {
	File  Shipped
	About []byte
}

// WorthSharing reports whether questions of some weight together are answered sooner with other nodes.
func WorthSharing(others []errand.Node, weight int64) bool {
	return len(others) > 0 && weight >= 2*leastWeight
}

// Errand returns what a node needs to answer for others.
func (in Inspector[Q, A]) Errand() errand.Kind[[]encodedQuestion, [][]byte] {
	return errand.Kind[[]encodedQuestion, [][]byte]{Name: in.Name, Run: in.answerAll}
}

// Ask shares some questions out among this node and the others. An answer is nil if it could not be had in that way, whether for
// the file's content, a change, or its file system. The caller then inspects the file itself, which also tells the cause.
func (in Inspector[Q, A]) Ask(ctx context.Context, others []errand.Node, questions []Question[Q]) []*A {
	tasks, places := groupQuestions(others, questions)
	answers := make([]*A, len(questions))
	results, _ := in.Errand().Share(ctx, others, tasks) // There are none after an error.
	for task, result := range results {
		for n, encoded := range result[:min(len(result), len(places[task]))] {
			if answer := new(A); json.Unmarshal(encoded, answer) == nil {
				answers[places[task][n]] = answer
			}
		}
	}
	return answers
}

// groupQuestions makes tasks of those questions whose files another node could recognize, and returns their places too.
func groupQuestions[Q any](others []errand.Node, questions []Question[Q]) (tasks [][]encodedQuestion, places [][]int) {
	var weight, room int64
	for _, q := range questions {
		weight += q.Weight
	}
	var known volumes
	for i, q := range questions {
		shipped := q.File.ship(&known)
		about, err := json.Marshal(q.About)
		recognizable := shipped.Identity != 0 || s3.IsURL(q.File.Path) && q.File.readInRanges()
		if err != nil || !recognizable {
			continue
		}
		if tasks == nil || q.Weight > room {
			tasks = append(tasks, nil)
			places = append(places, nil)
			room = errand.TaskSize(weight, others, leastWeight, mostWeight)
		}
		last := len(tasks) - 1
		tasks[last] = append(tasks[last], encodedQuestion{shipped, about})
		places[last] = append(places[last], i)
		room -= q.Weight
	}
	return tasks, places
}

// answerAll gives an empty answer to a question that fails. It fails itself if this node sees other files, so that it is asked no more.
func (in Inspector[Q, A]) answerAll(ctx context.Context, questions []encodedQuestion) ([][]byte, error) {
	var seen sighting
	var stranger atomic.Bool
	answers := make([][]byte, len(questions))
	sideBySide(ctx, len(questions), filesAtOnce, func(i int) bool {
		f, same := seen.recognize(questions[i].File.File())
		if same {
			answers[i], _ = in.answer(ctx, f, questions[i].About)
		} else {
			stranger.Store(true)
		}
		return same
	})
	if stranger.Load() {
		return nil, errOtherFile
	}
	return answers, ctx.Err()
}

func (in Inspector[Q, A]) answer(ctx context.Context, f File, encoded []byte) ([]byte, error) {
	var about Q
	if err := json.Unmarshal(encoded, &about); err != nil {
		return nil, err
	}
	// Inspect would verify the whole file after each failure, only to word an error that nobody sees.
	handle, err := f.Open(ctx)
	if err != nil {
		return nil, err
	}
	defer handle.Close()
	answer, err := in.Answer(ctx, f, handle, about)
	if err == nil {
		err = f.VerifyRead(ctx)
	}
	if err != nil {
		return nil, err
	}
	Answered.Add(1)
	return json.Marshal(answer)
}
