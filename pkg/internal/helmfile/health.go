package helmfile

import (
	"errors"
	"fmt"
	"slices"

	"github.com/helmright/helmright/pkg/internal/kube/waitrule"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// Tracking holds the --track flags.
type Tracking struct {
	Mode             string
	Timeout          int
	Logs, FailedLogs bool
	// FailOnError is nil unless the flag is given.
	FailOnError *bool
}

func (t Tracking) check() error {
	if !slices.Contains([]string{"", "helm", string(spec.TrackLegacy), string(spec.TrackKubedog)}, t.Mode) {
		return fmt.Errorf("--track-mode is %q; use helm, helm-legacy or kubedog", t.Mode)
	}
	return nil
}

// settings leaves a key unset if its flag is off.
func (t Tracking) settings() health {
	return health{
		TrackMode: t.Mode, TrackTimeout: unlessZero(t.Timeout),
		TrackLogs: unlessZero(t.Logs), TrackFailedLogs: unlessZero(t.FailedLogs), TrackFailOnError: t.FailOnError,
	}
}

func unlessZero[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}

// resolveHealth leaves WaitFor to resolveWaitRules.
func (s *settings) resolveHealth() spec.Health {
	result := spec.Health{
		TrackTimeout: secondsOrZero(s.TrackTimeout), FailAfter: secondsOrZero(s.FailAfter),
		TrackLogs: isTrue(s.TrackLogs), TrackFailedLogs: isTrue(s.TrackFailedLogs),
		IgnoreFailedJobs: s.WaitForJobs != nil && !*s.WaitForJobs,
		TrackKinds:       s.TrackKinds, SkipKinds: s.SkipKinds,
	}
	if mode := spec.TrackMode(s.TrackMode); mode == spec.TrackLegacy || mode == spec.TrackKubedog {
		result.TrackMode = mode
	}
	result.TrackFailOnError = isTrue(s.TrackFailOnError) || s.TrackFailOnError == nil && result.TrackMode == spec.TrackKubedog
	for _, resource := range s.TrackResources {
		result.TrackResources = append(result.TrackResources, spec.TrackResource(resource))
	}
	return result
}

// resolveWaitRules adds the release's rules to those of helmDefaults.
func (d *declared) resolveWaitRules() error {
	defaults := d.file.doc.HelmDefaults.WaitFor
	var errs []error
	for i, written := range slices.Concat(defaults, d.written.WaitFor) {
		rule := spec.WaitRule{Kind: written.Kind, Name: written.Name, For: written.For, Source: written.at, Optional: i < len(defaults)}
		if _, err := waitrule.Parse(rule); err != nil {
			errs = append(errs, fmt.Errorf("waitFor at %s: %w", written.at, err))
		}
		d.Options.Health.WaitFor = append(d.Options.Health.WaitFor, rule)
	}
	return errors.Join(errs...)
}
