package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/helmright/helmright/pkg/internal/deploy/plan"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/phrase"
)

// fieldsShown is how many edits of one object a line names. The diff has them all.
const fieldsShown = 3

// nameIn names an object, with its namespace only if that is not the release's.
func nameIn(step plan.Step, key manifest.Key) string {
	if key.Namespace == step.ID.Namespace {
		key.Namespace = ""
	}
	return key.String()
}

var overwrites = Rule{"overwrites", plan.Consequence, func(_ *plan.Plan, step plan.Step) []plan.Finding {
	return fromOverwrites(step, step.Facts.Live.Overwrites, "%s", "to keep that, put it in the values or under driftIgnore")
}}

var unshownOverwrite = Rule{"unshown-overwrite", plan.FailRelease, func(_ *plan.Plan, step plan.Step) []plan.Finding {
	return fromOverwrites(step, step.Facts.Live.Unshown, "it would undo an edit that the saved plan did not show, in %s", "make a new plan")
}}

// fromOverwrites returns a finding for each object. The edits of one object stand together.
func fromOverwrites(step plan.Step, edits []plan.Overwrite, format, hint string) []plan.Finding {
	var findings []plan.Finding
	for len(edits) > 0 {
		object := edits[0].Object
		var described []string
		for len(edits) > 0 && edits[0].Object == object {
			described = append(described, describeOverwrite(edits[0]))
			edits = edits[1:]
		}
		message := fmt.Sprintf(format, nameIn(step, object)+": "+phrase.List(described, fieldsShown))
		findings = append(findings, plan.Finding{Object: object, Message: message, Hint: hint})
	}
	return findings
}

func describeOverwrite(edit plan.Overwrite) string {
	if edit.Field == "" {
		return "it was deleted, and is created again"
	}
	text := fmt.Sprintf("%s %s → %s", edit.Field, edit.Live, edit.Wanted)
	if edit.Author != "" {
		text += " (set by " + edit.Author + ")"
	}
	return text
}

var addedByHand = Rule{"added-by-hand", plan.Warn, func(_ *plan.Plan, step plan.Step) []plan.Finding {
	var findings []plan.Finding
	for _, added := range step.Facts.Live.Additions {
		undoes := func(edit plan.Overwrite) bool { return edit.Object == added.Object && edit.Field == added.Field }
		if slices.ContainsFunc(step.Facts.Live.Overwrites, undoes) {
			continue
		}
		format := "%s: %s was added by %s, and is kept"
		if added.InList {
			format = "%s: %s has items that were added by %s, and an upgrade may replace the list"
		}
		findings = append(findings, plan.Finding{
			Object: added.Object, Message: fmt.Sprintf(format, nameIn(step, added.Object), added.Field, added.Author),
		})
	}
	return findings
}}

var stalePods = Rule{"stale-pods", plan.Consequence, func(_ *plan.Plan, step plan.Step) []plan.Finding {
	var findings []plan.Finding
	for _, reader := range step.Facts.Live.StaleReaders {
		if reader.Restart {
			continue
		}
		workload := reader.Workload
		hint := fmt.Sprintf("add --restart-stale-pods, or afterwards run `kubectl rollout restart -n %s %s/%s`",
			workload.Namespace, strings.ToLower(workload.Kind), workload.Name)
		if !reader.Rolls {
			hint = "it makes no rolling updates, so delete its pods afterwards"
		}
		message := fmt.Sprintf("the pods of %s keep the old values of %s", nameOfReader(step, reader), phrase.List(reader.Reads, namesShown))
		findings = append(findings, plan.Finding{Object: workload, Message: message, Hint: hint})
	}
	return findings
}}

var restarts = Rule{"restarts", plan.Consequence, func(_ *plan.Plan, step plan.Step) []plan.Finding {
	var findings []plan.Finding
	for _, reader := range step.Facts.Live.StaleReaders {
		if reader.Restart {
			message := fmt.Sprintf("%s, which reads %s", nameOfReader(step, reader), phrase.List(reader.Reads, namesShown))
			findings = append(findings, plan.Finding{Object: reader.Workload, Message: message})
		}
	}
	return findings
}}

func nameOfReader(step plan.Step, reader plan.StaleReader) string {
	if reader.Release == "" {
		return nameIn(step, reader.Workload)
	}
	return nameIn(step, reader.Workload) + " of release " + reader.Release
}

// shortCommit is how much of a commit's ID a line shows.
const shortCommit = 7

var goesBack = Rule{"goes-back", plan.Consequence, func(_ *plan.Plan, step plan.Step) []plan.Finding {
	live := step.Facts.Live
	var signs []string
	if live.NewerChart != "" {
		signs = append(signs, fmt.Sprintf("chart version %s is lower than the deployed %s", step.Chart.Version, live.NewerChart))
	}
	if live.NewerCommit != "" {
		signs = append(signs, fmt.Sprintf("commit %.*s is older than the deployed %.*s", shortCommit, live.Commit, shortCommit, live.NewerCommit))
	}
	if len(signs) == 0 {
		return nil
	}
	return found("if that is not meant, bring the checkout up to date", "%s", strings.Join(signs, ", and "))
}}

var leavesData = Rule{"leaves-data", plan.Consequence, func(_ *plan.Plan, step plan.Step) []plan.Finding {
	var findings []plan.Finding
	for _, left := range step.Facts.Live.LeftClaims {
		findings = append(findings, plan.Finding{
			Object:  left.Set,
			Message: fmt.Sprintf("%s leaves PersistentVolumeClaim %s behind", nameIn(step, left.Set), phrase.List(left.Claims, namesShown)),
			Hint:    "only a StatefulSet with the same names gets that data, so move it or delete it yourself",
		})
	}
	return findings
}}

var unreadObjects = Rule{"unread-objects", plan.Warn, func(_ *plan.Plan, step plan.Step) []plan.Finding {
	if step.Facts.Live.Unread == "" {
		return nil
	}
	return found("", "its consequences may be incomplete: %s", step.Facts.Live.Unread)
}}
