package ui

import (
	"strings"

	"github.com/helmright/helmright/pkg/internal/redact"
	"github.com/helmright/helmright/pkg/report"
)

// masked returns a copy of r whose free text is safe to print. What identifies a release,
// and its states, stay as they are: a Secret may well hold the release's name or the word "deployed".
func masked(r report.Report, masker *redact.Masker) report.Report {
	r.SchemaVersion, r.Error = report.SchemaVersion, safe(masker, r.Error)
	r.Releases = each(r.Releases, func(release report.Release) report.Release {
		return releaseMasker{masker.For(release.Name)}.release(release)
	})
	return r
}

// releaseMasker masks the parts of one release's row.
type releaseMasker struct{ *redact.Masker }

func (m releaseMasker) text(text string) string { return safe(m.Masker, text) }

func (m releaseMasker) release(release report.Release) report.Release {
	if strings.Contains(release.Chart, "://") {
		release.Chart = m.text(release.Chart)
	}
	if release.Result == report.Blocked {
		// This reason is made of the names of other releases.
		release.Reason = printable(m.MaskName(release.Reason))
	} else {
		release.Reason = m.text(release.Reason)
	}
	release.Error = m.text(release.Error)
	release.Diff = printable(release.Diff)
	release.HealthCause = m.text(release.HealthCause)
	release.Changes = each(release.Changes, m.change)
	release.Drift = each(release.Drift, m.change)
	release.Images = each(release.Images, m.image)
	release.Running = each(release.Running, m.container)
	release.Warnings = each(release.Warnings, m.text)
	release.Findings = each(release.Findings, m.finding)
	release.Diagnosis = each(release.Diagnosis, m.trouble)
	return release
}

func (m releaseMasker) finding(f report.Finding) report.Finding {
	f.Object = m.MaskName(f.Object)
	f.Message = m.text(f.Message)
	return f
}

func (m releaseMasker) container(c report.Container) report.Container {
	c.Name = m.MaskName(c.Name)
	c.Image = m.text(c.Image)
	return c
}

func (m releaseMasker) change(c report.Change) report.Change {
	c.Name, c.Detail = m.MaskName(c.Name), m.text(c.Detail)
	return c
}

func (m releaseMasker) image(i report.Image) report.Image {
	i.Name, i.Container = m.MaskName(i.Name), m.MaskName(i.Container)
	from, to := m.MaskChange(i.From, i.To)
	i.From, i.To = m.text(from), m.text(to)
	return i
}

func (m releaseMasker) trouble(t report.Trouble) report.Trouble {
	t.Name, t.Summary = m.MaskName(t.Name), m.text(t.Summary)
	t.Conditions, t.Containers, t.Events = each(t.Conditions, m.text), each(t.Containers, m.text), each(t.Events, m.text)
	if len(t.Logs) > 0 {
		// Logs are masked as one text, for a secret of several lines.
		t.Logs = strings.Split(m.text(strings.Join(t.Logs, "\n")), "\n")
	}
	return t
}
