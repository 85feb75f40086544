package storage

import (
	"cmp"
	"encoding/base32"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/helmright/helmright/pkg/internal/spec"
)

// When plain Helm supersedes a record, it drops the payload's helmright field and all annotations, and keeps
// the labels. So these labels repeat the revision's origin. They are a stored format.
const (
	// runLabel is "v1.<revision>.<run>", and says which revision the four below were written for.
	runLabel    = labelPrefix + "run"
	commitLabel = labelPrefix + "commit"
	dirtyLabel  = labelPrefix + "dirty"
	// userLabel and jobLabel are followed by ".0", ".1" and so on, which hold the text in base32.
	userLabel = labelPrefix + "user"
	jobLabel  = labelPrefix + "job"
	// rollbackLabel is "v1.<revision>.<the revision that it restores>". A failure replaces the description, which says the same.
	rollbackLabel = labelPrefix + "rollback-to"
)

// maxLabelledText bounds the number of labels that a user's name or a job's URL takes.
const maxLabelledText = 512

var labelEncoding = base32.StdEncoding.WithPadding(base32.NoPadding)

func (r *Record) setProvenance(from spec.Provenance) {
	if from.Run == "" {
		return
	}
	labels := map[string]string{runLabel: r.revisionStamp() + "." + from.Run}
	if from.Commit != "" {
		labels[commitLabel] = from.Commit[:min(len(from.Commit), validation.LabelValueMaxLength)]
	}
	if from.Dirty != nil {
		labels[dirtyLabel] = strconv.FormatBool(*from.Dirty)
	}
	r.setLabels(labels)
	for name, text := range map[string]string{userLabel: from.User, jobLabel: from.Job} {
		r.setLabelledText(name, text[:min(len(text), maxLabelledText)])
	}
}

func (r *Record) setLabelledText(name, text string) {
	encoded := labelEncoding.AppendEncode(nil, []byte(text))
	for i, part := range slices.Collect(slices.Chunk(encoded, validation.LabelValueMaxLength)) {
		r.setLabels(map[string]string{name + "." + strconv.Itoa(i): string(part)})
	}
}

// stamped returns what follows the revision in a label, unless Helm copied the label from another revision.
func (h Head) stamped(label string) (string, bool) {
	return strings.CutPrefix(h.Metadata.Labels[label], h.revisionStamp()+".")
}

func (h Head) provenance() spec.Provenance {
	run, current := h.stamped(runLabel)
	if !current {
		return spec.Provenance{}
	}
	from := spec.Provenance{Run: run, User: h.labelledText(userLabel), Job: h.labelledText(jobLabel), Commit: h.Metadata.Labels[commitLabel]}
	if dirty, err := strconv.ParseBool(h.Metadata.Labels[dirtyLabel]); err == nil {
		from.Dirty = &dirty
	}
	return from
}

func (h Head) labelledText(name string) string {
	var encoded strings.Builder
	for i := 0; ; i++ {
		part, ok := h.Metadata.Labels[name+"."+strconv.Itoa(i)]
		if !ok {
			text, _ := labelEncoding.DecodeString(encoded.String()) // labels that were edited give less text
			return strings.ToValidUTF8(string(text), "")
		}
		encoded.WriteString(part)
	}
}

// describedTarget reads the revision from Helm's description of a rollback, or gives 0.
func describedTarget(description string) int {
	number, isRollback := strings.CutPrefix(description, "Rollback to ")
	if revision, err := strconv.Atoi(number); isRollback && err == nil {
		return revision
	}
	return 0
}

func (r *Record) setRollbackTarget(revision int) {
	r.setLabels(map[string]string{rollbackLabel: fmt.Sprintf("%s.%d", r.revisionStamp(), revision)})
}

// rollbackTarget is the revision that this one restores, or 0. Helm 3 drops the recorded one from each record that it rewrites.
func (h Head) rollbackTarget(recorded int, description string) int {
	number, current := h.stamped(rollbackLabel)
	if revision, err := strconv.Atoi(number); current && err == nil {
		return revision
	}
	return cmp.Or(recorded, describedTarget(description))
}
