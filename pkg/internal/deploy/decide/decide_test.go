package decide

import (
	"testing"
	"time"

	"github.com/helmright/helmright/pkg/internal/spec"
	"github.com/helmright/helmright/pkg/report"
)

// row is the decision for one status of a release that is wanted and not suspended.
type row struct {
	same, differs report.Action
	// install says when it is rendered as an install: always, never, or if the history proves it never deployed.
	install  string
	occupied bool
}

var table = map[spec.Status]row{
	spec.Absent:          {report.Install, report.Install, "always", false},
	spec.Uninstalled:     {report.Install, report.Install, "always", false},
	spec.Deployed:        {report.None, report.Upgrade, "never", false},
	spec.Failed:          {report.Recover, report.Recover, "if proven", false},
	spec.Superseded:      {report.Recover, report.Recover, "never", false},
	spec.Unknown:         {report.Recover, report.Recover, "never", false},
	spec.PendingInstall:  {report.Recover, report.Recover, "if proven", true},
	spec.PendingUpgrade:  {report.Recover, report.Recover, "if proven", true},
	spec.PendingRollback: {report.Recover, report.Recover, "if proven", true},
	spec.Uninstalling:    {report.Recover, report.Recover, "never", true},
}

var now = time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)

// combination is one setting of every switch that the decision looks at.
type combination struct {
	installed, keepHistory, sync, destroy, suspended, expired, neverDeployed, differs, leased, old bool
}

func combinationOf(bits int) combination {
	bit := func(n int) bool { return bits>>n&1 == 1 }
	return combination{bit(0), bit(1), bit(2), bit(3), bit(4), bit(5), bit(6), bit(7), bit(8), bit(9)}
}

func (c combination) decide(status spec.Status) Decision {
	facts := Facts{Now: now, Status: status, NeverDeployed: c.neverDeployed, Differs: c.differs, Leased: c.leased,
		LastSignOfLife: now.Add(-time.Minute)}
	if c.old {
		facts.LastSignOfLife = now.Add(-time.Hour)
	}
	if c.suspended {
		facts.Suspension = &spec.Suspension{}
		if c.expired {
			facts.Suspension.Until = now
		}
	}
	wanted := Wanted{Installed: c.installed, Timeout: 5 * time.Minute, KeepHistory: c.keepHistory}
	return Decide(wanted, facts, Policy{Sync: c.sync, Destroy: c.destroy})
}

func (c combination) want(status spec.Status) Decision {
	if c.suspended && !c.expired {
		return Decision{Action: report.None, Suspended: true}
	}
	row := table[status]
	want := Decision{Action: row.same, AsInstall: row.install == "always" || row.install == "if proven" && c.neverDeployed}
	if c.differs || c.sync {
		want.Action = row.differs
	}
	if !c.installed || c.destroy {
		want = Decision{Action: report.Uninstall}
		if status == spec.Absent || status == spec.Uninstalled && c.keepHistory {
			want.Action = report.None
		}
	}
	if row.occupied && !c.leased && !c.old {
		want.Wait = 4 * time.Minute
	}
	return want
}

func TestEveryCombinationOfFacts(t *testing.T) {
	for status := range table {
		for bits := range 1 << 10 {
			c := combinationOf(bits)
			if got, want := c.decide(status), c.want(status); got != want {
				t.Fatalf("%s with %+v: got %+v, want %+v", status, c, got, want)
			}
		}
	}
}

func TestOnlyAnUnchangedReleaseIsVerified(t *testing.T) {
	for want, c := range map[report.Action]struct {
		status spec.Status
		policy Policy
	}{
		report.Verify:    {status: spec.Deployed},
		report.Upgrade:   {status: spec.Deployed, policy: Policy{Sync: true}},
		report.Recover:   {status: spec.Failed},
		report.Uninstall: {status: spec.Deployed, policy: Policy{Destroy: true}},
	} {
		if got := Decide(Wanted{Installed: true}, Facts{Status: c.status, Unverified: true}, c.policy).Action; got != want {
			t.Errorf("%+v: got %s, want %s", c, got, want)
		}
	}
}

func TestGrace(t *testing.T) {
	wanted := Wanted{Installed: true, Timeout: time.Minute}
	for name, c := range map[string]struct {
		age, watched, want time.Duration
		grace              *time.Duration
		beforeWait         bool
	}{
		"the timeout is the default":       {age: 20 * time.Second, want: 40 * time.Second},
		"the flag replaces it":             {age: 20 * time.Second, grace: new(time.Hour), want: time.Hour - 20*time.Second},
		"a hook and the wait get one each": {age: 20 * time.Second, beforeWait: true, want: 100 * time.Second},
		"zero takes over at once":          {age: -time.Hour, grace: new(time.Duration(0))},
		"a future time gets one grace":     {age: -time.Hour, want: time.Minute},
		"which runs down while it is seen": {age: -time.Hour, watched: 45 * time.Second, want: 15 * time.Second},
	} {
		facts := Facts{Now: now, Status: spec.PendingUpgrade, LastSignOfLife: now.Add(-c.age), UnchangedFor: c.watched, BeforeWait: c.beforeWait}
		if got := Decide(wanted, facts, Policy{PendingGrace: c.grace}).Wait; got != c.want {
			t.Errorf("%s: waits %s, want %s", name, got, c.want)
		}
	}
}
