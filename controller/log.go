package controller

import (
	"cmp"
	"slices"

	pb "github.com/reprise-flow/reprise/proto"
)

const (
	// logBytes is how much of a live run's log is kept for its followers, and recordedLines how much stays in its record.
	logBytes      = 8 << 20
	recordedLines = 1000
	// lineBytes is about what a line takes beside its text.
	lineBytes = 100
)

// runLog is the latest of what a run's operators printed. Reports share its lines, which never change.
type runLog struct {
	lines []*pb.LogLine
	size  int
	count int64
}

func (l *runLog) add(step string, printed *pb.Printed) {
	for _, text := range printed.Lines {
		l.count++
		l.lines, l.size = append(l.lines, &pb.LogLine{Number: l.count, Step: step, Node: printed.Node, Text: text}), l.size+len(text)+lineBytes
	}
	for l.size > logBytes {
		l.lines, l.size = l.lines[1:], l.size-len(l.lines[0].Text)-lineBytes
	}
}

// withLogAfter returns a report without the log's lines up to a number.
func withLogAfter(report *pb.Report, number int64) *pb.Report {
	first, _ := slices.BinarySearchFunc(report.GetLog(), number+1, func(l *pb.LogLine, n int64) int { return cmp.Compare(l.Number, n) })
	if first == 0 {
		return report
	}
	shallow := &pb.Report{}
	for field, value := range report.ProtoReflect().Range {
		shallow.ProtoReflect().Set(field, value)
	}
	shallow.Log = report.Log[first:]
	return shallow
}

// withLogTail returns a report with as much of its log as is recorded.
func withLogTail(report *pb.Report) *pb.Report {
	if len(report.GetLog()) <= recordedLines {
		return report
	}
	return withLogAfter(report, report.Log[len(report.Log)-recordedLines-1].Number)
}
