package execute

import (
	"slices"
	"strings"
	"testing"
)

// course follows next to its end. Each operation has its usual effect, and then whatever surprise is waiting for it.
func course(g goal, s state, surprises map[operation]func(*goal, *state)) string {
	var done []string
	for op := next(g, s); op != finish && len(done) < 30; op = next(g, s) {
		done = append(done, string(op))
		switch op {
		case observe:
			s.observed, s.contended = true, false
		case awaitOthers:
			s.observed = false
		case replan:
			s.stale = false
		case recheck:
			s.rechecked = true
		case review:
			s.unreviewed = false
		case createNamespace:
			s.namespaceEnsured = true
		case lock:
			s.locked, s.observed = true, false
		case unlock:
			s.locked = false
		case runPreHooks:
			s.preHooksRan, s.observed, s.stale = true, s.observed && !g.hasPreHooks, s.stale || g.hasPreHooks
		case runPostHooks:
			s.postHooksRan = true
		case markFailed:
			s.abandoned = false
		default:
			s.ended = true
		}
		if surprise := surprises[op]; surprise != nil {
			delete(surprises, op)
			surprise(&g, &s)
		}
	}
	return strings.Join(done, ", ")
}

func TestCourseOfARelease(t *testing.T) {
	const writing = "run the pre hooks, write, unlock, run the post hooks"
	type surprises = map[operation]func(*goal, *state)
	writes := goal{writes: true}
	for name, test := range map[string]struct {
		goal      goal
		state     state
		surprises surprises
		want      string
	}{
		"unchanged": {want: "settle"},
		"upgrade":   {goal: writes, want: "lock, observe, " + writing},
		"install":   {goal: goal{writes: true, wantsNamespace: true}, want: "create the namespace, lock, observe, " + writing},
		"an object has come to own data": {
			goal: goal{writes: true, needsRecheck: true}, surprises: surprises{recheck: func(_ *goal, s *state) { s.unreviewed = true }},
			want: "lock, observe, run the pre hooks, recheck deletions, review, write, unlock, run the post hooks",
		},
		"new owner": {goal: goal{lacksLabels: true}, want: "lock, observe, set the owner labels, unlock"},
		"unchanged after a release that it needs was written": {state: state{stale: true}, want: "observe, plan again, settle"},
		"changed by a release that it needs": {
			state: state{stale: true}, surprises: surprises{replan: func(g *goal, s *state) { g.writes, s.unreviewed = true, true }},
			want: "observe, plan again, review, lock, observe, " + writing,
		},
		"another run did the work": {
			goal:      writes,
			surprises: surprises{observe: func(_ *goal, s *state) { s.stale = true }, replan: func(g *goal, _ *state) { g.writes = false }},
			want:      "lock, observe, plan again, settle, unlock",
		},
		"plain Helm is at work": {
			goal: writes, surprises: surprises{observe: func(_ *goal, s *state) { s.contended = true }},
			want: "lock, observe, unlock, wait for others, observe, lock, observe, " + writing,
		},
		"killed deploy": {
			goal: writes, surprises: surprises{observe: func(_ *goal, s *state) { s.abandoned = true }},
			want: "lock, observe, run the pre hooks, mark failed, write, unlock, run the post hooks",
		},
		"a hook makes the namespace": {
			goal:      goal{writes: true, hasPreHooks: true, wantsNamespace: true},
			surprises: surprises{lock: func(_ *goal, s *state) { s.locked, s.namespaceMissing = false, true }},
			want:      "lock, run the pre hooks, create the namespace, lock, observe, plan again, write, unlock, run the post hooks",
		},
		"no Lease to be had": {
			goal: writes, surprises: surprises{lock: func(_ *goal, s *state) { s.locked, s.ended = false, true }}, want: "lock",
		},
	} {
		if got := course(test.goal, test.state, test.surprises); got != test.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, test.want)
		}
	}
}

func TestNoStateWritesWithoutALockAndAFreshLook(t *testing.T) {
	for bits := range 1 << 17 {
		bit := func(n int) bool { return bits&(1<<n) != 0 }
		g := goal{bit(0), bit(1), bit(2), bit(3), bit(15)}
		s := state{bit(4), bit(5), bit(6), bit(7), bit(8), bit(9), bit(10), bit(11), bit(12), bit(13), bit(16), bit(14)}
		op := next(g, s)
		safe := s.locked && s.observed && !s.contended && !s.stale && !s.unreviewed && !s.ended
		if slices.Contains([]operation{write, markFailed, setOwnerLabels}, op) && !safe {
			t.Fatalf("%s in %+v", op, s)
		}
		if (op == finish || op == runPostHooks || op == awaitOthers) && s.locked {
			t.Fatalf("%s under the Lease in %+v", op, s)
		}
	}
}
