package observe

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	pb "github.com/reprise-flow/reprise/proto"
)

const (
	always = "always"
	never  = "never"
	day    = 24 * time.Hour
)

// Refresh says how long what the network and the clock answered a step's code holds. With the zero value, it holds for ever.
type Refresh struct {
	// setting is the user's word, which overrides the default, or "". age is what it stands for, if it is an age.
	setting string
	age     time.Duration
	// source says that the step has no input.
	source bool
	// MentionsDate, unless it is nil, reports whether the code seems to ask for the date. That is all that is known of an
	// execution which an earlier version saved.
	MentionsDate func() bool
}

// NewRefresh returns the rule of a step with a setting, which may be "".
func NewRefresh(setting string, source bool) (Refresh, error) {
	r := Refresh{setting: setting, source: source}
	if setting == "" || setting == always || setting == never {
		return r, nil
	}
	var ok bool
	if r.age, ok = parseAge(setting); !ok {
		return Refresh{}, fmt.Errorf("refresh is always, never or an age such as 90s, 30m, 6h or 7d, and not %q", setting)
	}
	return r, nil
}

// parseAge reads a positive duration as Go spells it, which may begin with whole days.
func parseAge(text string) (age time.Duration, ok bool) {
	if number, rest, hasDays := strings.Cut(text, "d"); hasDays {
		days, err := strconv.ParseUint(number, 10, 16)
		if err != nil {
			return 0, false
		}
		age = time.Duration(days) * day
		text = "0h" + rest
	}
	rest, err := time.ParseDuration(text)
	return age + rest, err == nil && age+rest > 0
}

// Holds reports whether the setting lets a reader go by what a server answered at some time, and not ask again. By default it does not.
func (r Refresh) Holds(asked, now time.Time) bool {
	return r.setting == never || !now.Before(asked) && now.Sub(asked) < r.age
}

// liveUse is what an execution's observations say about the network and the clock.
type liveUse struct {
	// start is zero if the execution was not watched for them, and dateEnds if it did not ask for the date.
	start, dateEnds time.Time
	network, clock  bool
	database        bool
	peer            string
	// webClient says that a web client looked for a proxy, which earlier versions recorded too.
	webClient bool
}

func liveUseOf(observations []*pb.Observation) (use liveUse) {
	for _, o := range observations {
		switch Kind(o.Kind) {
		case Start:
			use.start, _ = time.Parse(time.RFC3339, o.Value) // spellInstant wrote it
		case Date:
			use.dateEnds, _ = time.Parse(time.RFC3339, o.Value)
		case Clock:
			use.clock = true
		case Database:
			use.database = true
		case Network:
			use.network = true
			use.peer = o.Value
		case Environment:
			use.webClient = use.webClient || string(o.Name) == "*_proxy"
		}
	}
	return use
}

// Expired says in words why an execution with some observations is too old to be reused, or returns "".
func (r Refresh) Expired(observations []*pb.Observation, now time.Time) string {
	use := liveUseOf(observations)
	switch {
	case r.setting == never, len(observations) == 0: // without observations, no code was started
		return ""
	case r.setting == always:
		return "it has `refresh: always`"
	case use.start.IsZero() && r.age > 0:
		return "the version that saved it did not record when it ran"
	case use.start.IsZero() && r.source:
		return "the version that saved it could not see whether it uses the network or the clock"
	case use.start.IsZero() && !use.webClient && r.MentionsDate != nil && r.MentionsDate():
		return "the version that saved it could not see whether it asks for the date"
	case r.age > 0 && now.Sub(use.start) >= r.age:
		return fmt.Sprintf("it ran %s, and has `refresh: %s`", ago(use.start, now), r.setting)
	case r.age > 0:
		return ""
	case use.database:
		return "it reads a database, so it runs every time"
	case r.source && use.network:
		return fmt.Sprintf("it uses the network (%s), so it runs every time", use.peer)
	case r.source && use.clock:
		return "it reads the clock, so it runs every time"
	case !use.dateEnds.IsZero() && !use.network && !now.Before(use.dateEnds):
		return "it asks for the date, which has changed"
	}
	return ""
}

// Age says in words how old the answers are that a reused execution got from the network or the clock. It returns "" if
// there are none, or only a date that is still today's.
func Age(observations []*pb.Observation, now time.Time) string {
	switch use := liveUseOf(observations); {
	case use.database:
		return "it keeps what the database answered " + ago(use.start, now)
	case use.network:
		return "it keeps what the network answered " + ago(use.start, now)
	case use.start.IsZero() && use.webClient:
		return "it keeps what the network answered before Reprise was upgraded"
	case use.clock:
		return "it keeps what the clock said " + ago(use.start, now)
	case !use.dateEnds.IsZero() && !now.Before(use.dateEnds):
		return "it keeps the date that it was told " + ago(use.start, now)
	}
	return ""
}

// ago gives the time that has passed in the largest unit of which there are two.
func ago(then, now time.Time) string {
	passed := max(now.Sub(then), 0)
	unit, name := time.Second, "second"
	switch {
	case passed >= 2*day:
		unit, name = day, "day"
	case passed >= 2*time.Hour:
		unit, name = time.Hour, "hour"
	case passed >= 2*time.Minute:
		unit, name = time.Minute, "minute"
	}
	return english.Plural(int(passed/unit), name, "") + " ago"
}
