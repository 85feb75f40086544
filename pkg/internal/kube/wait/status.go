package wait

import (
	"slices"
	"sync"
)

// statusByObject holds the latest verdict on each goal of one wait, and reports the objects that are not ready.
type statusByObject struct {
	goals    []Goal
	progress func(string)

	mu        sync.Mutex
	verdicts  []verdict
	waited    bool
	announced string
}

func newStatusByObject(goals []Goal, progress func(string)) *statusByObject {
	return &statusByObject{goals: goals, progress: progress, verdicts: make([]verdict, len(goals))}
}

func (s *statusByObject) set(i int, v verdict) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.verdicts[i] = v
	s.waited = s.waited || v.state == pending && !v.tolerated
	if !s.waited || s.progress == nil || slices.ContainsFunc(s.verdicts, func(v verdict) bool { return v.state == failed }) {
		return
	}
	unready := unreadyTargets(s.goals, s.verdicts)
	if len(unready) == 0 {
		return
	}
	text := "waiting: " + unready[0].String() + andOthers(unready[1:])
	if text != s.announced {
		s.announced = text
		s.progress(text)
	}
}
