package ui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/helmright/helmright/pkg/report"
)

const (
	consequencesHeading = "Consequences"
	imageLabel          = "image"
	// refusedEffects are those that make apply fail.
	refusedEffects = report.Foreign | report.Immutable
)

// consequence is one thing that a reviewer has to know: an effect of a change, a finding, or a new image.
type consequence struct {
	// label is the name of an effect or of a rule, or imageLabel.
	label string
	// text is one line.
	text  string
	style style
}

// Consequences prints what the releases' changes would bring about, the worst first. It prints nothing if there is none.
func (c *Console) Consequences(releases []report.Release) {
	if all := consequencesOf(masked(report.Report{Releases: releases}, c.masker)); len(all) > 0 {
		_, screen := c.reviewStream()
		c.printForReview(consequencesText(all, screen))
	}
}

// labels is in the order of the block, the most serious first.
var labels = []string{
	"destroys-data", "foreign", "immutable", "overwrites", "goes-back", "leaves-data", "replaces", "adopts", "stale-pods", "old-crds",
	"moves", "restarts", imageLabel,
}

func consequencesOf(r report.Report) (all []consequence) {
	name := namer(r)
	for _, release := range r.Releases {
		for _, c := range slices.Concat(effectsOf(release), findingsOf(release), imagesOf(release)) {
			c.text = oneLine(name(release) + ": " + c.text)
			all = append(all, c)
		}
	}
	slices.SortStableFunc(all, func(a, b consequence) int { return slices.Index(labels, a.label) - slices.Index(labels, b.label) })
	return all
}

func effectsOf(release report.Release) (all []consequence) {
	changes := slices.Clone(release.Changes)
	for _, drift := range release.Drift {
		drift.Detail = "" // it says who made the edit, and explains no effect
		changes = append(changes, drift)
	}
	for _, change := range changes {
		for effect := report.DestroysData; effect < report.LabelsOnly; effect <<= 1 {
			if change.Effects.Has(effect) {
				all = append(all, consequence{effect.String(), describeEffect(effect, change, release.Namespace), effectStyle(effect)})
			}
		}
	}
	return all
}

func findingsOf(release report.Release) (all []consequence) {
	for _, finding := range release.Findings {
		if finding.Level != report.ConsequenceLevel {
			continue
		}
		c := consequence{finding.Rule, finding.Message, yellow}
		if c.label == report.Restarts.String() {
			c.style = effectStyle(report.Restarts)
		}
		all = append(all, c)
	}
	return all
}

func imagesOf(release report.Release) (all []consequence) {
	for _, image := range release.Images {
		place := image.Kind + " " + image.Name
		// A custom resource has a field, such as spec.image, in place of a container. No container's name has a dot.
		if !strings.Contains(image.Container, ".") {
			place += ", container " + image.Container
		}
		all = append(all, consequence{imageLabel, fmt.Sprintf("%s (%s)", describeImages(image.From, image.To), place), plain})
	}
	return all
}

func describeEffect(effect report.Effects, change report.Change, namespace string) string {
	text := change.Kind + " " + change.Name
	if change.Namespace != namespace {
		text = change.Kind + " " + qualified(change.Namespace, change.Name)
	}
	if change.Detail != "" && effect == change.Effects.Worst() {
		text += ": " + change.Detail
	}
	if effect.Has(refusedEffects) && !strings.Contains(text, "would fail") {
		text += "; apply would fail"
	}
	return text
}

// describeImages names a repository once if only the tag changes.
func describeImages(from, to string) string {
	name, _, _ := strings.Cut(to, "@")
	if colon := strings.LastIndex(name, ":"); colon > strings.LastIndex(name, "/") && strings.HasPrefix(from, to[:colon+1]) {
		to = to[colon+1:]
	}
	return cmp.Or(from, "none") + " → " + cmp.Or(to, "none")
}

func effectStyle(effect report.Effects) style {
	switch {
	case effect.Has(report.DestroysData | refusedEffects):
		return red
	case effect.Has(report.Replaces | report.Adopts):
		return yellow
	}
	return plain
}

// mostOnAScreen is the number of lines that fit on a small terminal, above the table.
const mostOnAScreen = 12

func consequencesText(all []consequence, screen Screen) string {
	labelWidth := 0
	for _, c := range all {
		labelWidth = max(labelWidth, len(c.label))
	}
	indent := strings.Repeat(" ", labelWidth+2*len(gutter))
	wrap := func(text string) string {
		if screen.width() == 0 {
			return text
		}
		return strings.Join(Wrap(text, max(screen.width()-len(indent), narrowestProse)), "\n"+indent)
	}
	var text strings.Builder
	text.WriteString(screen.paint(bold, consequencesHeading) + "\n")
	for _, c := range all {
		fmt.Fprintf(&text, "%s%s%s%s\n", gutter, screen.paint(c.style, c.label), indent[len(gutter)+len(c.label):], wrap(c.text))
	}
	// The worst come first, and so are the first to scroll away.
	if strings.Count(text.String(), "\n") > mostOnAScreen {
		text.WriteString(gutter + screen.paint(all[0].style, wrap("In all: "+countLabels(all))) + "\n")
	}
	return text.String()
}

// countLabels gives a text such as "1 destroys-data, 12 restarts".
func countLabels(all []consequence) string {
	var counts []string
	for len(all) > 0 {
		same := slices.IndexFunc(all, func(c consequence) bool { return c.label != all[0].label })
		if same < 0 {
			same = len(all)
		}
		label := all[0].label
		if label == imageLabel && same > 1 {
			label += "s"
		}
		counts, all = append(counts, fmt.Sprintf("%d %s", same, label)), all[same:]
	}
	return strings.Join(counts, ", ")
}
