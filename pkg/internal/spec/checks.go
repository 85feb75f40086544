package spec

import (
	"strings"
	"time"
)

// Checks is what a revision has to pass once it is deployed. Until it has, it is unverified.
type Checks struct {
	// Test stands for the chart's test hooks, and PostSync for the release file's postsync hooks.
	Test, PostSync bool
	// Soak is how long the release has to stay ready.
	Soak time.Duration
}

// Any reports whether there is a check at all.
func (c Checks) Any() bool { return c != Checks{} }

// String lists the checks in the order in which they run.
func (c Checks) String() string {
	var names []string
	if c.Test {
		names = append(names, "test")
	}
	if c.Soak > 0 {
		names = append(names, "soak of "+c.Soak.String())
	}
	if c.PostSync {
		names = append(names, string(PostSync))
	}
	return strings.Join(names, ", ")
}
