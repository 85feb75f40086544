package helmflags

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/helmright/helmright/pkg/internal/helmfile/values"
	"github.com/helmright/helmright/pkg/internal/spec"
)

type rule struct {
	takesValue bool
	// mayTake lists the words that are the flag's value if they follow it, for a flag that some of Helm's commands take without one.
	mayTake []string
	// forDiff is set if the flag changes only what the diff shows or checks.
	forDiff bool
	apply   func(f *Flags, name, value string) error
}

var shorthands = map[string]string{
	"-f": "values", "-n": "namespace", "-a": "api-versions", "-s": "show-only", "-C": "context", "-l": "labels",
	"-i": "install", "-q": "suppress-secrets",
}

// Why some flags have no effect. The keys of a release file share these.
const (
	NoHelmProcess  = "Helm is built in, so no helm program can get stuck"
	alwaysSo       = "helmright always works this way"
	inKubeconfig   = "set it for the cluster in the kubeconfig"
	inRepositories = "set it for the repository under `repositories`"
	ownCache       = "helmright has a cache of its own, which HELMFILE_CACHE_HOME moves"
	NoClientRate   = "helmright bounds its requests itself"
)

var rules = map[string]rule{
	"wait":                       {apply: wait},
	"server-side":                {mayTake: serverSideWords, apply: serverSide},
	"force-conflicts":            toggle(func(r *spec.Release) *bool { return &r.Options.ForceConflicts }),
	"wait-for-jobs":              toggle(func(r *spec.Release) *bool { return &r.Options.WaitForJobs }),
	"atomic":                     toggle(func(r *spec.Release) *bool { return &r.Options.Atomic }),
	"rollback-on-failure":        toggle(func(r *spec.Release) *bool { return &r.Options.Atomic }),
	"cleanup-on-fail":            toggle(func(r *spec.Release) *bool { return &r.Options.CleanupOnFail }),
	"force":                      toggle(func(r *spec.Release) *bool { return &r.Options.Force }),
	"force-replace":              toggle(func(r *spec.Release) *bool { return &r.Options.Force }),
	"recreate-pods":              toggle(func(r *spec.Release) *bool { return &r.Options.RecreatePods }),
	"create-namespace":           toggle(func(r *spec.Release) *bool { return &r.Options.CreateNamespace }),
	"take-ownership":             toggle(func(r *spec.Release) *bool { return &r.Options.TakeOwnership }),
	"no-hooks":                   {forDiff: true, apply: noHooks},
	"skip-crds":                  toggle(func(r *spec.Release) *bool { return &r.Options.SkipCRDs }),
	"skip-schema-validation":     toggle(func(r *spec.Release) *bool { return &r.Options.SkipSchemaValidation }),
	"disable-openapi-validation": toggle(func(r *spec.Release) *bool { return &r.Options.DisableOpenAPIValidation }),
	"enable-dns":                 toggle(func(r *spec.Release) *bool { return &r.Options.EnableDNS }),
	"hide-notes":                 toggle(func(r *spec.Release) *bool { return &r.Options.HideNotes }),
	"keep-history":               toggle(func(r *spec.Release) *bool { return &r.Options.KeepHistory }),
	"devel":                      toggle(func(r *spec.Release) *bool { return &r.Chart.Devel }),
	"verify":                     toggle(func(r *spec.Release) *bool { return &r.Chart.Verify }),
	"insecure-skip-tls-verify":   toggle(func(r *spec.Release) *bool { return &r.Chart.InsecureSkipTLSVerify }),
	"plain-http":                 toggle(func(r *spec.Release) *bool { return &r.Chart.PlainHTTP }),
	"disable-validation":         forDiff(toggle(func(r *spec.Release) *bool { return &r.Options.DisableValidation })),
	"three-way-merge":            forDiff(toggle(func(r *spec.Release) *bool { return &r.Options.DetectDrift })),

	"reuse-values":            valuesMode(spec.ReuseValues),
	"reset-values":            valuesMode(spec.ResetValues),
	"reset-then-reuse-values": valuesMode(spec.ResetThenReuseValues),

	"namespace":    text(func(r *spec.Release, v string) { r.Namespace = v }),
	"kube-context": text(func(r *spec.Release, v string) { r.Context = v }),
	"version":      text(func(r *spec.Release, v string) { r.Chart.Version = v }),
	"description":  text(func(r *spec.Release, v string) { r.Options.Description = v }),
	"kube-version": forDiff(text(func(r *spec.Release, v string) { r.Options.KubeVersion = v })),
	"api-versions": forDiff(text(func(r *spec.Release, v string) {
		r.Options.APIVersions = slices.Concat(r.Options.APIVersions, strings.Split(v, ","))
	})),
	"suppress-output-line-regex": forDiff(text(func(r *spec.Release, v string) {
		r.Options.SuppressLines = slices.Concat(r.Options.SuppressLines, []string{v})
	})),
	"timeout":            valued(timeout),
	"history-max":        valued(historyMax),
	"cascade":            valued(cascade),
	"labels":             valued(labels),
	"keyring":            valued(keyring),
	"values":             valued(valueFiles),
	"post-renderer":      valued(func(f *Flags, v string) error { f.PostRenderer = v; return nil }),
	"post-renderer-args": valued(func(f *Flags, v string) error { f.PostRendererArgs = append(f.PostRendererArgs, v); return nil }),
	"kubeconfig":         forwardedPath(),
	"dry-run":            {forDiff: true, apply: dryRun},

	"set":         set(values.SetTyped),
	"set-string":  set(values.SetString),
	"set-json":    set(values.SetJSON),
	"set-literal": set(values.SetLiteral),
	"set-file":    set(values.SetFile),

	"include-crds":      forwarded(false),
	"skip-tests":        forwarded(false),
	"validate":          forwarded(false),
	"is-upgrade":        forwarded(false),
	"release-name":      forwarded(false),
	"strict":            forwarded(false),
	"with-subcharts":    forwarded(false),
	"logs":              forwarded(false),
	"include-tests":     forwarded(false),
	"show-secrets":      forwarded(false),
	"suppress-secrets":  forwarded(false),
	"strip-trailing-cr": forwarded(false),
	"detailed-exitcode": forwarded(false),
	"show-only":         forwarded(true),
	"output-dir":        forwardedPath(),
	"suppress":          forwarded(true),
	"context":           forwarded(true),
	"output":            forwarded(true),

	"kube-apiserver": {takesValue: true, apply: identity},
	"kube-token":     {takesValue: true, apply: identity},
	"kube-as-user":   {takesValue: true, apply: identity},
	"kube-as-group":  {takesValue: true, apply: identity},

	"kube-insecure-skip-tls-verify": noEffect(false, inKubeconfig),
	"kube-ca-file":                  noEffect(true, inKubeconfig),
	"kube-tls-server-name":          noEffect(true, inKubeconfig),
	"username":                      noEffect(true, inRepositories),
	"password":                      noEffect(true, inRepositories),
	"ca-file":                       noEffect(true, inRepositories),
	"cert-file":                     noEffect(true, inRepositories),
	"key-file":                      noEffect(true, inRepositories),
	"pass-credentials":              noEffect(false, inRepositories),
	"registry-config":               noEffect(true, inRepositories),
	"repository-config":             noEffect(true, "declare the repositories under `repositories`"),
	"repository-cache":              noEffect(true, ownCache),
	"content-cache":                 noEffect(true, ownCache),

	"replace":               noEffect(false, "the name of an uninstalled release is always free"),
	"hide-secret":           noEffect(false, "diffs mask secrets, and `template` prints them as they are"),
	"show-secrets-decoded":  noEffect(false, "use --show-secrets"),
	"quiet":                 noEffect(false, "give --quiet to helmright itself"),
	"wait-retries":          noEffect(true, "a wait retries until its timeout"),
	"install":               noEffect(false, alwaysSo),
	"allow-unreleased":      noEffect(false, alwaysSo),
	"normalize-manifests":   noEffect(false, alwaysSo),
	"dependency-update":     noEffect(false, alwaysSo),
	"ignore-not-found":      noEffect(false, alwaysSo),
	"render-subchart-notes": noEffect(false, "only the notes of the chart itself are printed"),
	"debug":                 noEffect(false, "give --debug to helmright itself"),
	"color":                 {mayTake: colorWords, apply: noEffect(false, "give --color to helmright itself").apply},
	"colour":                noEffect(true, "give --color to helmright itself"),
	"no-color":              noEffect(false, "give --no-color to helmright itself"),
	"find-renames":          noEffect(true, "a renamed object is shown as removed and added, which is what happens"),
	"burst-limit":           noEffect(true, NoClientRate),
	"qps":                   noEffect(true, NoClientRate),
}

func forDiff(r rule) rule {
	r.forDiff = true
	return r
}

func valued(apply func(f *Flags, value string) error) rule {
	return rule{takesValue: true, apply: func(f *Flags, _, value string) error { return apply(f, value) }}
}

func (f *Flags) edit(change func(*spec.Release)) { f.edits = append(f.edits, change) }

func switched(change func(r *spec.Release, on bool)) rule {
	return rule{apply: func(f *Flags, _, value string) error {
		on, err := strconv.ParseBool(value)
		if err != nil {
			return fmt.Errorf("%q is neither true nor false", value)
		}
		f.edit(func(r *spec.Release) { change(r, on) })
		return nil
	}}
}

func toggle(field func(*spec.Release) *bool) rule {
	return switched(func(r *spec.Release, on bool) { *field(r) = on })
}

func valuesMode(mode spec.ValuesMode) rule {
	return switched(func(r *spec.Release, on bool) {
		if on {
			r.Options.ValuesMode = mode
		}
	})
}

func text(change func(r *spec.Release, value string)) rule {
	return valued(func(f *Flags, value string) error {
		f.edit(func(r *spec.Release) { change(r, value) })
		return nil
	})
}

func set(kind values.SetKind) rule {
	return rule{takesValue: true, apply: func(f *Flags, name, value string) error {
		source := f.origin.Source
		if source.File == "" {
			source.File = "--" + name
		}
		if kind == values.SetFile {
			value = f.anchorFiles(value)
		}
		f.Sets = append(f.Sets, values.Set{Kind: kind, Argument: value, Source: source})
		return nil
	}}
}

// anchorFiles makes the paths of key=path,key=path absolute.
func (f *Flags) anchorFiles(argument string) string {
	items := strings.Split(argument, ",")
	for i, item := range items {
		if key, path, ok := strings.Cut(item, "="); ok {
			items[i] = key + "=" + EscapePath(f.path(path))
		}
	}
	return strings.Join(items, ",")
}

func forwarded(takesValue bool) rule {
	return rule{takesValue: takesValue, forDiff: true, apply: func(f *Flags, name, value string) error {
		f.forward(name, value)
		return nil
	}}
}

func forwardedPath() rule {
	return rule{takesValue: true, forDiff: true, apply: func(f *Flags, name, value string) error {
		f.forward(name, f.path(value))
		return nil
	}}
}

func noEffect(takesValue bool, reason string) rule {
	return rule{takesValue: takesValue, forDiff: true, apply: func(f *Flags, name, _ string) error {
		f.notice(name, reason)
		return nil
	}}
}

// ParseTimeout reads a number of seconds, as helmfile takes, or a duration, as Helm does.
func ParseTimeout(value string) (time.Duration, error) {
	duration, err := time.ParseDuration(value)
	if err != nil {
		duration, err = time.ParseDuration(value + "s")
	}
	if err != nil || duration < 0 {
		return 0, fmt.Errorf("%q is not a number of seconds, or a duration such as 10m", value)
	}
	return duration, nil
}

func timeout(f *Flags, value string) error {
	duration, err := ParseTimeout(value)
	if duration > 0 {
		f.edit(func(r *spec.Release) { r.Options.Timeout = duration })
	}
	return err
}

func historyMax(f *Flags, value string) error {
	count, err := strconv.Atoi(value)
	if err != nil || count < 0 {
		return fmt.Errorf("%q is not a number of revisions", value)
	}
	f.edit(func(r *spec.Release) { r.Options.HistoryMax = count })
	return nil
}

func cascade(f *Flags, value string) error {
	f.edit(func(r *spec.Release) { r.Options.Cascade = value })
	return CheckCascade(value)
}

func keyring(f *Flags, value string) error {
	f.edit(func(r *spec.Release) { r.Chart.Keyring = f.path(value) })
	return nil
}

func valueFiles(f *Flags, value string) error {
	f.addValueFiles(value)
	return nil
}

func labels(f *Flags, value string) error {
	given := map[string]string{}
	for item := range strings.SplitSeq(value, ",") {
		key, label, ok := strings.Cut(item, "=")
		if !ok {
			return fmt.Errorf("%q is not key=value", item)
		}
		given[key] = label
	}
	f.edit(func(r *spec.Release) {
		all := map[string]string{}
		maps.Copy(all, r.Options.RecordLabels)
		maps.Copy(all, given)
		r.Options.RecordLabels = all
	})
	return nil
}

// noHooks leaves hooks only out of the comparison if it is only the diff that is told.
func noHooks(f *Flags, name, value string) error {
	return toggle(func(r *spec.Release) *bool {
		if f.origin.DiffOnly {
			return &r.Options.IgnoreHooks
		}
		return &r.Options.NoHooks
	}).apply(f, name, value)
}

// identity must not be passed over where a cluster is reached: it would be another cluster, or another user.
func identity(f *Flags, name, _ string) error {
	if !f.origin.Offline {
		return errors.New("it cannot be translated, since the cluster and the user come from the kubeconfig alone; put it in a context there")
	}
	f.notice(name, "the cluster and the user come from the kubeconfig alone")
	return nil
}

// dryRun must never be passed over: whoever wrote it expects the cluster to stay as it is.
func dryRun(f *Flags, name, value string) error {
	switch {
	case value == "none" || value == "false":
	case !f.origin.ReadOnly && !f.origin.DiffOnly:
		return errors.New("applying would change the cluster all the same; " +
			"use `helmright diff` without --out, and add --preflight for a server-side dry run")
	case value == "server":
		f.forward("validate", "true")
	default:
		f.notice(name, "nothing is written here anyway")
	}
	return nil
}

var (
	serverSideWords = []string{"true", "false", "auto"}
	colorWords      = []string{"never", "auto", "always"}
)

// wait takes Helm 3's booleans and Helm 4's strategies.
func wait(f *Flags, name, value string) error {
	if !slices.Contains([]string{"legacy", "watcher", "hookOnly"}, value) {
		if toggle(func(r *spec.Release) *bool { return &r.Options.Wait }).apply(f, name, value) != nil {
			return fmt.Errorf("%q is neither true nor false, nor one of watcher, legacy and hookOnly", value)
		}
		return nil
	}
	f.edit(func(r *spec.Release) {
		r.Options.Wait = value != "hookOnly"
		mode := &r.Options.Health.TrackMode
		switch {
		case *mode == spec.TrackKubedog:
		case value == "legacy":
			*mode = spec.TrackLegacy
		default:
			*mode = spec.TrackRollouts
		}
	})
	return nil
}

func serverSide(f *Flags, _, value string) error {
	f.edit(func(r *spec.Release) { r.Options.ServerSide = ServerSide(value) })
	return CheckServerSide(value)
}
