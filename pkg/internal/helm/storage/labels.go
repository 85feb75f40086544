package storage

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/storage/driver"
	metav1validation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/helmright/helmright/pkg/internal/spec"
)

// The labels that helmright puts on records. They are a stored format. Helm copies labels
// from one revision to the next, so each names the revision that it was written for.
const (
	labelPrefix = "helmright/"
	// holderLabel is "v1.<holder>.<revision>.<when its uninstall began, or 0>".
	holderLabel = labelPrefix + "holder"
	// firstLabel is "v1.<revision>": no earlier revision since the last uninstall was deployed.
	firstLabel = labelPrefix + "first"
	// ownedRevisionLabel is "v1.<revision>", and says which revision the four below were written for.
	ownedRevisionLabel = labelPrefix + "mark"
	ownerLabel         = labelPrefix + "owner"
	scopeLabel         = labelPrefix + "scope"
	fileLabel          = labelPrefix + "file"
	entryLabel         = labelPrefix + "entry"
)

func (h Head) revisionStamp() string { return fmt.Sprintf("v1.%d", h.ID.Revision) }

// holderSuffix has the time because Helm's uninstall reuses the revision, labels and all.
func (r *Record) holderSuffix() string {
	return fmt.Sprintf(".%d.%d", r.ID.Revision, max(r.Info.Deleted.Unix(), 0))
}

func (r *Record) setHolder(holder string) {
	delete(r.Metadata.Labels, holderLabel)
	if holder != "" {
		r.setLabels(map[string]string{holderLabel: "v1." + holder + r.holderSuffix()})
	}
}

func (r *Record) setLabels(labels map[string]string) {
	merged := map[string]string{}
	maps.Copy(merged, r.Metadata.Labels)
	maps.Copy(merged, labels)
	r.Metadata.Labels = merged
}

// leased reports whether the work that the record shows was begun under a Lease.
func (r *Record) leased() bool {
	value := r.Metadata.Labels[holderLabel]
	begun := r.Status != spec.Uninstalling || !r.Info.Deleted.IsZero()
	return begun && strings.HasPrefix(value, "v1.") && strings.HasSuffix(value, r.holderSuffix())
}

// userLabels are those that a new revision inherits.
func (h Head) userLabels() map[string]string {
	labels := maps.Clone(h.Metadata.Labels)
	maps.DeleteFunc(labels, func(name, _ string) bool { return reservedLabel(name) })
	return labels
}

func reservedLabel(name string) bool {
	return strings.HasPrefix(name, labelPrefix) || slices.Contains(driver.GetSystemLabels(), name)
}

func checkLabels(labels map[string]string) error {
	for name := range labels {
		if reservedLabel(name) {
			return fmt.Errorf("the label %q is reserved and cannot go on Helm's record; rename it", name)
		}
	}
	return metav1validation.ValidateLabels(labels, field.NewPath("labels")).ToAggregate()
}

// OwnerLabels say whose a release is and where it was declared. All but Owner come from LabelValue.
// Saved plans store it, so its JSON names are a stored format.
type OwnerLabels struct {
	Owner string `json:"owner"`
	// Scope is the environment, with any override of the namespace.
	Scope string `json:"scope"`
	// File declared the release, in a run that started from Entry.
	File  string `json:"file"`
	Entry string `json:"entry"`
}

var unfitForLabel = regexp.MustCompile(`[^A-Za-z0-9._-]+`)

// LabelValue fits any text into a label: its end for people to read, and a digest to tell it from others.
func LabelValue(text string) string {
	readable := unfitForLabel.ReplaceAllString(text, "_")
	readable = strings.TrimLeft(readable[max(len(readable)-46, 0):], "._-")
	digest := sha256.Sum256([]byte(text))
	return strings.TrimPrefix(fmt.Sprintf("%s-%x", readable, digest[:8]), "-")
}

// OwnerLabels returns the record's owner labels. They are not current if plain Helm copied them from an earlier revision.
func (h Head) OwnerLabels() (owned OwnerLabels, current bool) {
	labels := h.Metadata.Labels
	return OwnerLabels{labels[ownerLabel], labels[scopeLabel], labels[fileLabel], labels[entryLabel]},
		labels[ownedRevisionLabel] == h.revisionStamp()
}

func (r *Record) setOwnerLabels(owned OwnerLabels) {
	r.setLabels(map[string]string{
		ownedRevisionLabel: r.revisionStamp(), ownerLabel: owned.Owner, scopeLabel: owned.Scope, fileLabel: owned.File, entryLabel: owned.Entry,
	})
}
