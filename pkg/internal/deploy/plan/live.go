package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/helmright/helmright/pkg/internal/deploy/objects"
	"github.com/helmright/helmright/pkg/internal/helm/change"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/phrase"
	"github.com/helmright/helmright/pkg/report"
)

// Live is what a step does to the cluster as it is now, beyond what its changes show.
type Live struct {
	// Overwrites lists the edits in the cluster that the write undoes. Edited shows them as drift, which is no reason to write.
	Overwrites []Overwrite
	Edited     []change.Change
	// Unshown lists the edits that the write would undo, and that its saved plan did not show.
	Unshown []Overwrite
	// Additions lists what people have added to the objects, where that is no drift.
	Additions []Addition

	StaleReaders []StaleReader
	LeftClaims   []LeftClaims
	// NewerChart is the deployed version of the chart, if the step's is lower.
	NewerChart string
	// NewerCommit is the deployed commit, if Commit, which is the checkout's, is an ancestor of it.
	NewerCommit, Commit string
	// Unread says what could not be read, so that the rest may be incomplete.
	Unread string
}

// Overwrite is one edit that a write undoes.
type Overwrite struct {
	Object manifest.Key
	// Field is empty if the whole object was deleted.
	Field string
	// Live and Wanted are masked, and fit in a line.
	Live, Wanted string
	// Author names the field manager and the time, where Kubernetes has recorded them.
	Author string
	// Identity tells the edit from a later one of the same field.
	Identity string
}

// Addition is a field that a person has added.
type Addition struct {
	Object        manifest.Key
	Field, Author string
	// InList is set if the field is a list of the chart's, to which items were added.
	InList bool
}

// StaleReader is a workload whose pods keep the old value of a key that the step changes.
type StaleReader struct {
	Workload manifest.Key
	// Release names the workload's release, if that is not the step's.
	Release string
	// Reads names the ConfigMaps and Secrets.
	Reads []string
	// Rolls is set if a rolling restart would replace its pods.
	Rolls bool
	// Restart is set if the step restarts it, and Wait if it then waits for it.
	Restart, Wait bool
}

// LeftClaims is the PersistentVolumeClaims that a StatefulSet leaves behind.
type LeftClaims struct {
	Set    manifest.Key
	Claims []string
}

// ShownDrift is the drift that the step repairs, and the other edits that it undoes.
func (s Step) ShownDrift() []change.Change {
	shown := slices.Clone(s.Drift)
	for _, c := range s.Facts.Live.Edited {
		if !slices.ContainsFunc(s.Drift, func(repaired change.Change) bool { return repaired.Key == c.Key }) {
			shown = append(shown, c)
		}
	}
	slices.SortStableFunc(shown, change.ByObject)
	return shown
}

// ChangeOf finds the change to an object of the manifest.
func (s Step) ChangeOf(key manifest.Key) (c change.Change, found bool) {
	at := slices.IndexFunc(s.Changes, func(c change.Change) bool { return c.Key == key && c.Origin == change.Chart })
	if at < 0 {
		return change.Change{}, false
	}
	return s.Changes[at], true
}

// ChangesTemplate reports whether the step's changes give a workload another pod template.
func (s Step) ChangesTemplate(key manifest.Key) bool {
	c, _ := s.ChangeOf(key)
	return changesTemplate(c)
}

// RestoresTemplate reports whether the step undoes an edit of a workload's pod template.
func (s Step) RestoresTemplate(key manifest.Key) bool {
	return slices.ContainsFunc(slices.Concat(s.Drift, s.Facts.Live.Edited), func(c change.Change) bool {
		return c.Key == key && changesTemplate(c)
	})
}

func changesTemplate(c change.Change) bool {
	return c.Before != nil && c.After != nil && objects.Effects(*c.Before, *c.After) == report.Restarts
}

// withDrift returns the step's row with its drift, and with the restarts and the images that undoing it brings.
func (s Step) withDrift(row report.Release) report.Release {
	shown := s.ShownDrift()
	row.Drift = s.Describe(shown)
	for i, c := range shown {
		if c.Before == nil || c.After == nil {
			continue
		}
		if s.RestoresTemplate(c.Key) && !s.ChangesTemplate(c.Key) {
			row.Drift[i].Effects = report.Restarts
		}
		for _, image := range objects.Images(*c.Before, *c.After) {
			row.Images = withLiveImage(row.Images, image)
		}
	}
	return row
}

// withLiveImage has a container's change of image start from the one that is running.
func withLiveImage(images []report.Image, restored report.Image) []report.Image {
	at := slices.IndexFunc(images, func(image report.Image) bool {
		return image.Kind == restored.Kind && image.Name == restored.Name && image.Container == restored.Container
	})
	if at < 0 {
		return append(images, restored)
	}
	images[at].From = restored.From
	return slices.DeleteFunc(images, func(image report.Image) bool { return image.From == image.To })
}

// Purpose says why the step's revision is written. It is empty for a plain install or upgrade.
func (s Step) Purpose() string {
	var purposes, restarted []string
	if s.Decision.Action == report.Recover {
		purposes = append(purposes, fmt.Sprintf("recovery from revision %d", s.Found.Revision))
	}
	if len(s.Drift) > 0 {
		purposes = append(purposes, "repair of "+phrase.Count(len(s.Drift), "object"))
	}
	for _, reader := range s.Facts.Live.StaleReaders {
		if reader.Restart {
			restarted = append(restarted, reader.Workload.Kind+" "+reader.Workload.Name)
		}
	}
	if len(restarted) > 0 {
		purposes = append(purposes, "restart of "+phrase.List(restarted, 1))
	}
	return strings.Join(purposes, ", ")
}
