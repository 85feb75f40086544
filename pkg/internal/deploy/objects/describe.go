package objects

import (
	"fmt"

	"github.com/helmright/helmright/pkg/internal/helm/change"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/spec"
	"github.com/helmright/helmright/pkg/report"
)

// OriginOf tells a chart's hook from an object of its manifest.
func OriginOf(object manifest.Object) change.Origin {
	if object.Annotation("helm.sh/hook") != "" {
		return change.Hook
	}
	return change.Chart
}

// Describe gives a change as the report lists it, with its effects.
func Describe(c change.Change, options spec.Options) report.Change {
	described := report.Change{Kind: c.Key.Kind, Namespace: c.Key.Namespace, Name: c.Key.Name, Change: report.Modify}
	switch {
	case c.Before == nil:
		described.Change = report.Add
	case c.After == nil:
		described.Change = report.Remove
	}
	if c.Origin == change.Drift {
		described.Detail = c.Facts.EditedBy
	} else {
		described.Effects, described.Detail = effectsOf(c, options)
	}
	return described
}

// effectsOf gives all the effects of a change, and the detail of the worst.
func effectsOf(c change.Change, options spec.Options) (effects report.Effects, detail string) {
	op, obstacle := change.Classify(c, options)
	if IsForeign(obstacle) {
		return report.Foreign, obstacle.String()
	}
	effects, detail = ownershipEffect(c, options)
	if c.Origin == change.Chart && c.Before != nil && c.After != nil {
		if shown := Effects(*c.Before, *c.After); effects == 0 || shown != report.LabelsOnly {
			effects |= shown
		}
	}
	if c.DestroysData() {
		effects |= report.DestroysData
		detail = lossDetail(c)
	}
	switch inPlace := c.Facts.Immutable.String(); {
	case obstacle.Is(change.ImmutableData):
		return effects | report.Immutable, inPlace + ", and the object may hold data"
	case obstacle.Is(change.ImmutableField):
		return effects | report.Immutable, inPlace
	case op == change.Reinstall:
		return effects | report.Replaces, inPlace + ", so the whole release is reinstalled"
	case op == change.Replace:
		return effects | report.Replaces, inPlace
	}
	return effects, detail
}

// IsForeign reports whether the obstacle is that the object is not the release's to write.
func IsForeign(obstacle *change.Obstacle) bool {
	return obstacle.Is(change.ForeignObject) || obstacle.Is(change.UnownedObject) || obstacle.Is(change.ContestedObject)
}

func ownershipEffect(c change.Change, options spec.Options) (report.Effects, string) {
	switch {
	case c.Adopts(options) && c.Facts.Owner.Release.Name != "":
		return report.Adopts, "from release " + c.Facts.Owner.Release.String()
	case c.Adopts(options):
		return report.Adopts, ""
	case !c.Arrives() || c.Before == nil:
		return 0, ""
	case !IsRelease(c.Givers[0], c.Release):
		return report.Moves, "from release " + c.Givers[0].String()
	}
	// Within one release, an object moves either to the templates or from them.
	from := OriginOf(*c.Before)
	if from == change.Chart && c.Origin == change.Chart {
		from = change.CRDs
	}
	return report.Moves, fmt.Sprintf("from %s to %s", originNames[from], originNames[c.Origin])
}

var originNames = map[change.Origin]string{change.Chart: "the templates", change.Hook: "a hook", change.CRDs: "crds/"}

func lossDetail(c change.Change) string {
	switch {
	case c.Facts.Collateral != nil:
		return c.Facts.Collateral.String()
	case c.After != nil:
		return "scales down, and takes the PersistentVolumeClaims of the pods that it drops"
	case c.Facts.Loss.Itself:
		return ""
	}
	return "takes " + c.Facts.Loss.Takes + " with it"
}

// IsRelease reports whether two IDs name one release of a cluster, whatever their contexts.
func IsRelease(a, b spec.ID) bool { return a.Namespace == b.Namespace && a.Name == b.Name }
