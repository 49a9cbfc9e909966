package observe

import (
	"strings"
	"testing"
	"time"

	pb "github.com/reprise-flow/reprise/proto"
)

// execution returns the observations of code that does some things, named by words. Its date ends in an hour.
func (f folder) execution(does string) []*pb.Observation {
	r := f.recorder()
	r.Note(Subject{Variable, "PATH"})
	acts := map[string]func(){
		"start":   r.NoteStart,
		"network": func() { r.Connect("192.0.2.1:443") },
		"clock":   r.NoteClock,
		"date":    func() { r.NoteDate(time.Now().Add(time.Hour)) },
	}
	for act := range strings.FieldsSeq(does) {
		acts[act]()
	}
	observations, _ := merge(r)
	return observations
}

func TestHowLongAnswersHold(t *testing.T) {
	const source, step = true, false
	for _, c := range []struct {
		source        bool
		refresh, does string
		later         time.Duration
		expired, age  string
	}{
		{source, "", "start", 9 * day, "", ""},
		{source, "", "start network", 0, "it uses the network (192.0.2.1:443), so it runs every time", ""},
		{source, "", "start clock date", 0, "it reads the clock, so it runs every time", ""},
		{source, "", "start date", time.Minute, "", ""},
		{source, "", "start date", time.Hour, "it asks for the date, which has changed", ""},
		{step, "", "start network", 3 * time.Hour, "", "it keeps what the network answered 3 hours ago"},
		{step, "", "start network date", 9 * day, "", "it keeps what the network answered 9 days ago"},
		{step, "", "start clock", 90 * time.Minute, "", "it keeps what the clock said 90 minutes ago"},
		{step, "", "start clock date", time.Hour, "it asks for the date, which has changed", ""},
		{source, "never", "start network clock", 2 * day, "", "it keeps what the network answered 2 days ago"},
		{step, "never", "start date", 2 * day, "", "it keeps the date that it was told 2 days ago"},
		{step, "always", "start", 0, "it has `refresh: always`", ""},
		{source, "6h", "start network date", 5 * time.Hour, "", "it keeps what the network answered 5 hours ago"},
		{step, "6h", "start network", 6 * time.Hour, "it ran 6 hours ago, and has `refresh: 6h`", ""},
		{step, "1d12h", "start", 35 * time.Hour, "", ""},
		{step, "1d12h", "start", 36 * time.Hour, "it ran 36 hours ago, and has `refresh: 1d12h`", ""},
		// Earlier versions recorded no start.
		{source, "", "", 0, "the version that saved it could not see whether it uses the network or the clock", ""},
		{source, "never", "", 0, "", ""},
		{step, "", "", 0, "", ""},
		{step, "6h", "", 0, "the version that saved it did not record when it ran", ""},
	} {
		f := newFolder(t)
		observations := f.execution(c.does)
		f.want(observations, "")
		now := time.Now().Add(c.later)
		refresh, err := NewRefresh(c.refresh, c.source)
		if got := refresh.Expired(observations, now); err != nil || got != c.expired {
			t.Errorf("%+v: got %q, %v", c, got, err)
		}
		if got := Age(observations, now); c.expired == "" && got != c.age {
			t.Errorf("%+v: got the age %q", c, got)
		}
	}
}

func TestARefreshThatIsNoAgeIsRefused(t *testing.T) {
	for _, setting := range []string{"6", "0s", "-1h", "1d-1h", "d", "daily", "1.5d", "Always", "99999999h"} {
		if _, err := NewRefresh(setting, true); err == nil {
			t.Errorf("%q was accepted", setting)
		}
	}
}

func TestNodesNeedNotAgreeOnTheNetworkAndTheClock(t *testing.T) {
	f := newFolder(t)
	now := time.Now()
	a, b := f.recorder(), f.recorder()
	for i, r := range []*Recorder{a, b} {
		r.Note(Subject{Variable, "PATH"})
		r.NoteStart()
		r.NoteDate(now.Add(time.Duration(2-i) * time.Hour))
	}
	observations, disagreements := merge(a, b)
	if f.want(observations, ""); len(disagreements) > 0 {
		t.Errorf("got %v", disagreements)
	}
	if got := (Refresh{}).Expired(observations, now.Add(time.Hour)); got == "" {
		t.Error("the date holds after it has ended on one node")
	}
}

func TestWhichAddressesAreTheNetwork(t *testing.T) {
	for address, want := range map[string]bool{
		"127.0.0.1:5432": true, "192.0.2.1:4000": true, "/run/postgresql/.s.PGSQL.5432": true, "/run/user/1000/docker.sock": true,
		"127.0.0.1:4000": false, "[::1]:4000": false, "localhost:4000": false, "/tmp/own": false, "127.0.0.1:0": false,
		"/var/run/nscd/socket": false, "/dev/log": false, "@/tmp/.X11-unix/X0": false, "/run/user/1000/bus": false,
	} {
		r := newFolder(t).recorder()
		r.Note(Subject{Variable, "PATH"})
		r.Listen("0.0.0.0:4000")
		r.Listen("/tmp/own")
		r.Connect(address)
		if observations, _ := merge(r); liveUseOf(observations).network != want {
			t.Errorf("%s: want %v", address, want)
		}
	}
}
