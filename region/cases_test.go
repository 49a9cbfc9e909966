package region

import (
	"slices"
	"strings"
	"testing"

	pb "github.com/reprise-flow/reprise/proto"
)

func TestPlanningCases(t *testing.T) {
	const join = "s>j/build t j/build>j/probe:table t>j/probe"
	cases := []struct {
		name string
		sketch
		levels, reads, stores string
	}{
		{
			"the worked example",
			sketch{links: "A>B>C/build D>E C/build>C/probe:table>G E>C/probe", viewed: "A B G", saved: "B D", blocking: "C/build"},
			"3[B, 7 rows at flow/B.0/old] 4[D, 7 rows at flow/D.0/old] | 0{A} 1{C/build} | 2{E C/probe G, C/probe>G, E>C/probe}",
			"B>C/build cache_read flow/B.0/old; D>E cache_read flow/D.0/old; C/build>C/probe materialized flow/C/build.0/new",
			"flow/A.0/new flow/C/build.0/new flow/G.0/new",
		},
		{"nothing saved", sketch{links: "a>b>c"}, "0{a b c, a>b, b>c}", "", "flow/c.0/new"},
		{"the end saved", sketch{links: "a>b>c", saved: "c"}, "0[a b c, a>b, b>c, 7 rows at flow/c.0/old]", "", ""},
		{
			"the middle saved", sketch{links: "a>b>c", saved: "b"},
			"1[a b, a>b, 7 rows at flow/b.0/old] | 0{c}", "b>c cache_read flow/b.0/old", "flow/c.0/new",
		},
		{
			"a viewed step above a saved one", sketch{links: "a>b>c", viewed: "b", saved: "c"},
			"1[c, 7 rows at flow/c.0/old] | 0{a b, a>b}", "", "flow/b.0/new",
		},
		{
			"a writer", sketch{links: "a>w", writers: "w", saved: "a"},
			"1[a, 7 rows at flow/a.0/old] | 0{w}", "a>w cache_read flow/a.0/old", "",
		},
		{
			"one of two inputs saved", sketch{links: "s t s>j:0 t>j:1", saved: "s"},
			"1[s, 7 rows at flow/s.0/old] | 0{t j, t>j}", "s>j cache_read flow/s.0/old", "flow/j.0/new",
		},
		{
			"three saved sources into one port", sketch{links: "a b c c>u a>u b>u", saved: "a b c"},
			"1[a, 7 rows at flow/a.0/old] 2[b, 7 rows at flow/b.0/old] 3[c, 7 rows at flow/c.0/old] | 0{u}",
			"c>u cache_read flow/c.0/old; a>u cache_read flow/a.0/old; b>u cache_read flow/b.0/old", "flow/u.0/new",
		},
		{
			"one of two ports saved", sketch{links: "m.0>x m.1>y", saved: "m.0"},
			"0{m y, m.1>y} 1{x}", "m.0>x cache_read flow/m.0/old", "flow/x.0/new flow/y.0/new",
		},
		{
			"a saved port that is stored again", sketch{links: "m.0>x m.1>y", saved: "m.0", viewed: "m"},
			"0{m y, m.1>y} 1{x}", "m.0>x cache_read flow/m.0/old", "flow/m.0/new flow/m.1/new flow/x.0/new flow/y.0/new",
		},
		{
			"a saved port that nothing reads", sketch{links: "m.0>x m.1>y", saved: "m.0 x"},
			"1[x, 7 rows at flow/x.0/old] | 0{m y, m.1>y}", "", "flow/y.0/new",
		},
		{
			"a skip region below a retained step", sketch{links: "m.0>x>w m.1>y", saved: "w"},
			"1[x w, x>w, 7 rows at flow/w.0/old] | 0{m y, m.1>y}", "", "flow/y.0/new",
		},
		{
			"an unlinked port is required", sketch{links: "m.0>x", unlinked: "m.1", saved: "x"},
			"1[x, 7 rows at flow/x.0/old] | 0{m}", "", "flow/m.1/new",
		},
		{
			"an unlinked port that is saved", sketch{links: "m.0>x", unlinked: "m.1", saved: "x m.1"},
			"0[m x, m.0>x, 7 rows at flow/m.1/old, 7 rows at flow/x.0/old]", "", "",
		},
		{
			"a viewed join", sketch{links: join, viewed: "j", saved: "j/probe", blocking: "j/build"},
			"0[s j/build t j/probe, s>j/build, j/build>j/probe, t>j/probe, 7 rows at flow/j/probe.0/old]", "", "",
		},
		{
			"a viewed aggregate", sketch{links: "s>g/partial>g/final", viewed: "g", saved: "g/final", blocking: "g/final"},
			"0[s g/partial g/final, s>g/partial, g/partial>g/final, 7 rows at flow/g/final.0/old]", "", "",
		},
		{
			"two separate chains", sketch{links: "a>b c>d", saved: "b d"},
			"0[a b, a>b, 7 rows at flow/b.0/old] 1[c d, c>d, 7 rows at flow/d.0/old]", "", "",
		},
		{
			"a saved build", sketch{links: join, saved: "j/build", blocking: "j/build"},
			"1[s j/build, s>j/build, 7 rows at flow/j/build.0/old] | 0{t j/probe, t>j/probe}",
			"j/build>j/probe cache_read flow/j/build.0/old", "flow/j/probe.0/new",
		},
		{
			"a saved port inside a diamond", sketch{links: "m.0>a m.1>b a>u b>u", saved: "m.0"},
			"0{m a b u, m.1>b, a>u, b>u}", "m.0>a cache_read flow/m.0/old", "flow/u.0/new",
		},
		{
			"a saved input beside a materialized link", sketch{links: "s b s>u b>u", saved: "s", blocking: "b"},
			"2[s, 7 rows at flow/s.0/old] | 0{b} | 1{u}",
			"s>u cache_read flow/s.0/old; b>u materialized flow/b.0/new", "flow/b.0/new flow/u.0/new",
		},
		{
			"a saved input beside a pipelined link", sketch{links: "s p s>u p>u", saved: "s"},
			"1[s, 7 rows at flow/s.0/old] | 0{p u, p>u}", "s>u cache_read flow/s.0/old", "flow/u.0/new",
		},
		{
			"two readers of a blocking port", sketch{links: "b>x b>y", blocking: "b"},
			"0{b} | 1{x} 2{y}", "b>x materialized flow/b.0/new; b>y materialized flow/b.0/new", "flow/b.0/new flow/x.0/new flow/y.0/new",
		},
		{
			"one step on both sides of a join", sketch{links: "s>j/build>j/probe:table s>j/probe", blocking: "j/build"},
			"0{s j/build, s>j/build} | 1{j/probe}",
			"j/build>j/probe materialized flow/j/build.0/new; s>j/probe materialized flow/s.0/new",
			"flow/j/build.0/new flow/j/probe.0/new flow/s.0/new",
		},
		{
			"two joins crossed",
			sketch{links: "s>j/build t>k/build j/build>j/probe:table t>j/probe k/build>k/probe:table s>k/probe", blocking: "j/build k/build"},
			"0{s j/build, s>j/build} | 1{t k/build j/probe, t>k/build, t>j/probe} | 2{k/probe}",
			"j/build>j/probe materialized flow/j/build.0/new; k/build>k/probe materialized flow/k/build.0/new; s>k/probe materialized flow/s.0/new",
			"flow/j/build.0/new flow/j/probe.0/new flow/k/build.0/new flow/k/probe.0/new flow/s.0/new",
		},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			want := c.levels + "\nreads: " + c.reads + "\nstores: " + c.stores
			for range 10 { // map order differs from one round to the next
				s := c.schedule()
				if got := s.outcome(); got != want {
					t.Fatalf("got\n%s\nwant\n%s", got, want)
				}
				for step, retained := range s.Retained {
					if retained == (s.Workers[step] == 0) || retained == s.Regions[s.RegionOf[step]].Skipped {
						t.Errorf("%s: retained is %t, with %d workers", s.Plan.Steps[step].ID, retained, s.Workers[step])
					}
				}
				for link, l := range s.Plan.Links {
					if (s.Status[link] == Skipped) == s.Retained[l.To] {
						t.Errorf("%s is %s", s.linkName(link), s.Status[link])
					}
				}
			}
		})
	}
}

func TestUnusableResultsAreLeftOut(t *testing.T) {
	p := sketch{links: "a>b>c>d"}.plan()
	b, c := p.result(Port{1, 0}), p.result(Port{2, 0})
	for _, bad := range []struct {
		result Result
		reason string
	}{
		{Result{Port{9, 0}, "here", c.Location, 1}, "not in the plan"},
		{Result{Port{2, 1}, "here", c.Location, 1}, "not in the plan"},
		{Result{c.Port, "here", b.Location, 1}, "not this port's"},
		{Result{c.Port, "here", "other/c.0/old", 1}, "in this workflow"},
		{Result{c.Port, "here", "flow/c.0/..", 1}, "not this port's"},
		{Result{c.Port, "there", c.Location, 1}, "another warehouse"},
	} {
		s := NewSkeleton(p, []Result{bad.result, b})
		if len(s.Unusable) != 1 || s.Unusable[0].Result != bad.result || !strings.Contains(s.Unusable[0].Reason, bad.reason) {
			t.Errorf("%+v: unusable results are %+v, want it with %q", bad.result, s.Unusable, bad.reason)
		}
		if want := []bool{false, false, true, true}; !slices.Equal(s.Retained, want) {
			t.Errorf("%+v: retained %v, want %v", bad.result, s.Retained, want)
		}
	}

	p.Loop = true
	if s := NewSkeleton(p, []Result{b, c}); len(s.Unusable) != 2 || slices.Contains(s.Retained, false) {
		t.Errorf("with a loop, %d results are unusable and retained is %v", len(s.Unusable), s.Retained)
	}
}

func TestCacheReadIsPartitionedLikeMaterializedLink(t *testing.T) {
	for hashed, first := range map[string]pb.Partitioning{"y": pb.Partitioning_PARTITIONING_HASH, "": pb.Partitioning_PARTITIONING_ROUND_ROBIN} {
		saved := sketch{links: "x>y>z", hashed: hashed, saved: "x"}.schedule()
		materialized := sketch{links: "x>y>z", hashed: hashed, blocking: "x"}.schedule()
		want := []pb.Partitioning{first, pb.Partitioning_PARTITIONING_ONE_TO_ONE}
		if !slices.Equal(saved.Partitioning, want) || !slices.Equal(materialized.Partitioning, want) {
			t.Errorf("saved gives %v and materialized %v, want %v", saved.Partitioning, materialized.Partitioning, want)
		}
		if !slices.Equal(saved.Workers, []int{0, 3, 3}) {
			t.Errorf("workers are %v", saved.Workers)
		}
	}
}

func TestWorkerCounts(t *testing.T) {
	p := sketch{links: "a>b>c>d"}.plan()
	p.Steps[0].MaxWorkers, p.Steps[1].Workers, p.Steps[3].Workers, p.Steps[3].MaxWorkers = 2, 5, 4, 1
	s := scheduleOf(p, nil)
	if want := []int{2, 5, 3, 1}; !slices.Equal(s.Workers, want) || s.Partitioning[2] != pb.Partitioning_PARTITIONING_SINGLE {
		t.Errorf("workers %v with %v, want %v", s.Workers, s.Partitioning, want)
	}
}

func TestRegionSourcesCountOnlyItsOwnLinks(t *testing.T) {
	s := sketch{links: "m.0>a m.1>b a>u b>u", saved: "m.0"}.schedule()
	if got := s.names(s.Sources(s.Regions[0])); got != "m a" {
		t.Errorf("sources are %q, want m and a", got)
	}
}

func TestStatisticsChooseTheSmallerPort(t *testing.T) {
	p := sketch{links: "s>j/build s>f>g j/build>j/probe:table g>j/probe", blocking: "j/build"}.plan()
	for step, bytes := range map[int]int64{0: 1000, 2: 10, 3: 500} {
		p.Steps[step].Outputs[0].Bytes = bytes
	}
	if got := scheduleOf(p, nil).outcome(); !strings.Contains(got, "reads: f>g materialized flow/f.0/new; j/build>") {
		t.Errorf("got\n%s\nwant f>g materialized alone", got)
	}
}
