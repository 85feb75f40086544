package execute

// operation is one thing that the run of a release does.
type operation string

const (
	observe         operation = "observe"
	awaitOthers     operation = "wait for others"
	replan          operation = "plan again"
	recheck         operation = "recheck deletions"
	review          operation = "review"
	settle          operation = "settle"
	createNamespace operation = "create the namespace"
	lock            operation = "lock"
	runPreHooks     operation = "run the pre hooks"
	setOwnerLabels  operation = "set the owner labels"
	markFailed      operation = "mark failed"
	write           operation = "write"
	unlock          operation = "unlock"
	runPostHooks    operation = "run the post hooks"
	finish          operation = "finish"
)

// goal is what a release's step asks for.
type goal struct {
	writes      bool
	lacksLabels bool
	// wantsNamespace is set for an install that is to create its namespace.
	wantsNamespace bool
	hasPreHooks    bool
	// needsRecheck is set if the step deletes objects, or has found objects in its way.
	needsRecheck bool
}

// state is how far the run of a release has come.
type state struct {
	// observed is set while nothing has happened since the release was last read.
	observed bool
	// contended is set while somebody else may be at work on it, of whom no Lease tells.
	contended bool
	// abandoned is set while its newest revision is pending, and that revision's writer is gone.
	abandoned bool
	// stale is set when the step may no longer be right, and unreviewed when a new one has yet to be shown.
	stale, unreviewed bool

	// locked is also set for a run that can have no Lease and goes on without.
	locked bool
	// namespaceMissing is set when there was no place for the Lease.
	namespaceMissing, namespaceEnsured bool
	preHooksRan, postHooksRan          bool
	// rechecked is set once it is known under the Lease what the step's deletions would destroy, and what is still in its way.
	rechecked bool
	// ended is set once the release has been written, has failed, or has turned out to need nothing.
	ended bool
}

// next chooses what to do. It is pure, and the first row that fits wins.
func next(g goal, s state) operation {
	hooksToCome := g.writes && !s.preHooksRan
	rows := []struct {
		when bool
		do   operation
	}{
		// Post hooks run without the Lease, so that they may run helmright themselves.
		{s.ended && s.locked, unlock},
		{s.ended && s.preHooksRan && !s.postHooksRan, runPostHooks},
		{s.ended, finish},

		// A step that writes is checked under the Lease. One that does not may never need it.
		{!s.observed && (s.locked || s.contended || s.stale && !g.writes), observe},
		{s.contended && s.locked, unlock},
		{s.contended, awaitOthers},
		{s.stale && (s.locked || !g.writes), replan},
		{s.unreviewed, review},
		{!g.writes && !g.lacksLabels, settle},

		// A pre hook may be what makes the namespace, and the Lease lives there.
		{g.wantsNamespace && !s.namespaceEnsured && (!hooksToCome || !g.hasPreHooks), createNamespace},
		{!s.locked && s.namespaceMissing && hooksToCome, runPreHooks},
		{!s.locked, lock},

		{!g.writes, setOwnerLabels},
		{hooksToCome, runPreHooks},
		{g.needsRecheck && !s.rechecked, recheck},
		{s.abandoned, markFailed},
	}
	for _, row := range rows {
		if row.when {
			return row.do
		}
	}
	return write
}
