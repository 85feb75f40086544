package storage

import (
	"cmp"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/release"

	"github.com/helmright/helmright/pkg/internal/kube/manifest"
)

// Hooks are a chart's hooks, as a record holds them.
type Hooks []*release.Hook

// HookFilter picks the chart hooks that count in a comparison.
type HookFilter struct{ Install, Upgrade, Test, Other bool }

// EveryHook picks all hooks.
var EveryHook = HookFilter{Install: true, Upgrade: true, Test: true, Other: true}

// Stream joins the hooks that the filter picks.
func (hooks Hooks) Stream(f HookFilter) string {
	picked := map[release.HookEvent]bool{
		release.HookPreInstall: f.Install, release.HookPostInstall: f.Install,
		release.HookPreUpgrade: f.Upgrade, release.HookPostUpgrade: f.Upgrade,
		release.HookPreDelete: f.Other, release.HookPostDelete: f.Other,
		release.HookPreRollback: f.Other, release.HookPostRollback: f.Other,
		release.HookTest: f.Test,
	}
	var stream strings.Builder
	for _, hook := range hooks {
		if slices.ContainsFunc(hook.Events, func(event release.HookEvent) bool { return picked[event] }) {
			manifest.WriteDocument(&stream, hook.Path, hook.Manifest)
		}
	}
	return stream.String()
}

// On lists the hooks of an event in the order in which Helm runs them.
func (hooks Hooks) On(event release.HookEvent) Hooks {
	picked := slices.DeleteFunc(slices.Clone(hooks), func(hook *release.Hook) bool { return !slices.Contains(hook.Events, event) })
	slices.SortStableFunc(picked, func(a, b *release.Hook) int {
		return cmp.Or(cmp.Compare(a.Weight, b.Weight), cmp.Compare(a.Name, b.Name))
	})
	return picked
}

// Manifests lists each hook's document.
func (hooks Hooks) Manifests() []string {
	manifests := make([]string, len(hooks))
	for i, hook := range hooks {
		manifests[i] = hook.Manifest
	}
	return manifests
}

// InstallOnly names the hooks that an install would run and an upgrade does not.
func (hooks Hooks) InstallOnly() []string {
	var names []string
	for i, hook := range hooks {
		if one := hooks[i : i+1]; one.Stream(HookFilter{Install: true}) != "" && one.Stream(HookFilter{Upgrade: true}) == "" {
			names = append(names, hook.Kind+" "+hook.Name)
		}
	}
	return names
}
