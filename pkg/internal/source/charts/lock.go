package charts

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/Masterminds/semver/v3"
	"go.yaml.in/yaml/v3"

	"github.com/helmright/helmright/pkg/internal/atomicfile"
	"github.com/helmright/helmright/pkg/internal/source/cache"
	"github.com/helmright/helmright/pkg/internal/source/download"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// followedHelmfile is the release of helmfile whose format helmright follows.
const followedHelmfile = "1.8.0"

// lockFile is helmfile's.
type lockFile struct {
	// Version names a release of helmfile. Renovate installs that one to update the file.
	Version      string `yaml:"version"`
	Dependencies []Pin  `yaml:"dependencies"`
	Digest       string `yaml:"digest"`
	Generated    string `yaml:"generated"`
}

// Pin is an entry of a lock file.
type Pin struct {
	Name       string `yaml:"name"`
	Repository string `yaml:"repository"`
	Version    string `yaml:"version"`
}

// lockable returns the entry that a chart has in a lock file, but for the version.
// Only a chart from one of its release file's own repositories has one, unless a tag or digest pins it already.
func lockable(ref spec.ChartRef) (Pin, bool) {
	name, chartName, _ := strings.Cut(ref.Name, "/")
	repository, ok := lastNamed(ref.Repositories, name)
	if !ok || ref.Path != "" || ref.LockFile == "" || strings.ContainsAny(chartName, ":@") || strings.ContainsAny(ref.Version, ":@") {
		return Pin{}, false
	}
	return Pin{Name: chartName, Repository: download.Redact(publicURL(repository))}, true
}

// IsLockable tells whether lock files cover a chart.
func IsLockable(ref spec.ChartRef) bool {
	_, ok := lockable(ref)
	return ok
}

// readLock returns nil if there is no lock file.
func readLock(path string) (*lockFile, error) {
	text, err := os.ReadFile(path)
	if errors.Is(err, os.ErrNotExist) {
		return nil, nil
	}
	var lock *lockFile
	if err == nil {
		lock, err = parseLock(text)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w; mend or delete it, and run `helmright deps`", path, err)
	}
	return lock, nil
}

func parseLock(text []byte) (*lockFile, error) {
	lock := &lockFile{}
	if err := yaml.Unmarshal(text, lock); err != nil {
		return nil, err
	}
	// An entry without a version would match a release without one, and unlock it.
	if i := slices.IndexFunc(lock.Dependencies, func(pin Pin) bool { return pin.Name == "" || pin.Version == "" }); i >= 0 {
		return nil, fmt.Errorf("entry %d lacks a name or a version", i+1)
	}
	return lock, nil
}

// LockedVersion returns the version that the lock file pins for ref, or else ref's own. It uses no network.
func (r *Resolver) LockedVersion(ref spec.ChartRef) (string, error) {
	version, err := r.lockedVersion(context.Background(), ref)
	if err != nil {
		return "", describe(ref, err)
	}
	return version, nil
}

func (r *Resolver) lockedVersion(ctx context.Context, ref spec.ChartRef) (string, error) {
	wanted, ok := lockable(ref)
	if !ok {
		return ref.Version, nil
	}
	pin, err := r.lockedPin(ctx, ref, wanted)
	if err != nil || pin == nil {
		return ref.Version, err
	}
	if pin.isFromOtherRepository(wanted, ref.Repositories) {
		r.Log.Warn(fmt.Sprintf("%s does not list %s, which gets the version %s that is locked for %s; run `helmright deps`.",
			ref.LockFile, ref.Name, pin.Version, download.Redact(pin.address())))
	}
	return pin.Version, nil
}

// lockedPin returns the entry that decides ref's version, or nil if there is no lock file.
func (r *Resolver) lockedPin(ctx context.Context, ref spec.ChartRef, wanted Pin) (*Pin, error) {
	lock, err := r.locks.Do(ctx, ref.LockFile, func() (*lockFile, error) { return readLock(ref.LockFile) })
	if err != nil || lock == nil {
		return nil, err
	}
	var others []string
	for _, pin := range lock.pinsFor(wanted, ref.Repositories) {
		if isWithin(pin.Version, ref) {
			return &pin, nil
		}
		others = append(others, pin.Version)
	}
	if len(others) == 0 {
		return nil, fmt.Errorf("%s does not list it; run `helmright deps`", ref.LockFile)
	}
	return nil, fmt.Errorf("%s has %s, which does not match %q; run `helmright deps`",
		ref.LockFile, strings.Join(others, ", "), cmp.Or(ref.Version, "*"))
}

func (p Pin) address() string { return strings.TrimSuffix(p.Repository, "/") + "/" + p.Name }

// hidden stands in a lock file for a part of a URL that holds a secret.
const hidden = "***"

// withoutSecrets hides the credentials in a URL, and each part of it that is a secret.
func (r *Resolver) withoutSecrets(address string) string {
	if r.HoldsSecret == nil || !r.HoldsSecret(address) {
		return download.Redact(address)
	}
	parts := strings.Split(download.Redact(address), "/")
	for i, part := range parts {
		if r.HoldsSecret(part) {
			parts[i] = hidden
		}
	}
	// A secret that spans several parts, such as the whole URL, leaves only the scheme.
	if r.HoldsSecret(strings.Join(parts, "/")) {
		for i := 2; i < len(parts); i++ {
			parts[i] = hidden
		}
	}
	return strings.Join(parts, "/")
}

// standsFor tells whether an address in a lock file is the actual one, but for its hidden parts.
func standsFor(locked, actual string) bool {
	return slices.EqualFunc(strings.Split(locked, "/"), strings.Split(actual, "/"), func(a, b string) bool { return a == b || a == hidden })
}

// isFromOtherRepository reports whether p pins a chart of the same name from another declared repository, which rules out a mirror.
func (p Pin) isFromOtherRepository(wanted Pin, declared []spec.Repository) bool {
	return !standsFor(p.address(), wanted.address()) && slices.ContainsFunc(declared, func(repository spec.Repository) bool {
		return standsFor(strings.TrimSuffix(p.Repository, "/"), strings.TrimSuffix(download.Redact(publicURL(repository)), "/"))
	})
}

func isWithin(version string, ref spec.ChartRef) bool {
	if ref.Version == "" && !ref.Devel {
		return satisfies(version, "*")
	}
	return satisfies(version, ref.Version)
}

// pinsFor keeps the file's order, as helmfile takes the first that matches. The repository
// only tells charts of one name apart, since its URL may be a mirror's on another machine.
func (l *lockFile) pinsFor(wanted Pin, declared []spec.Repository) []Pin {
	var own, ownHidden, mirrored, foreign []Pin
	for _, pin := range l.Dependencies {
		switch {
		case path.Base(pin.Name) != path.Base(wanted.Name):
		case pin.address() == wanted.address():
			own = append(own, pin)
		case standsFor(pin.address(), wanted.address()):
			ownHidden = append(ownHidden, pin)
		case pin.isFromOtherRepository(wanted, declared):
			foreign = append(foreign, pin)
		default:
			mirrored = append(mirrored, pin)
		}
	}
	if len(own) > 0 {
		return own
	}
	if len(ownHidden) > 0 {
		return ownHidden
	}
	return append(mirrored, foreign...)
}

// Pin finds the newest version of a chart for its lock file; with keep, one that is locked already stays.
// The result is false for a chart that lock files do not cover.
func (r *Resolver) Pin(ctx context.Context, ref spec.ChartRef, keep bool) (Pin, bool, error) {
	pin, ok := lockable(ref)
	if !ok {
		return pin, false, nil
	}
	if keep {
		pin.Version = r.versionToKeep(ctx, ref, pin)
	}
	if pin.Version == "" {
		var err error
		if pin.Version, err = r.newestVersion(ctx, ref); err != nil {
			return pin, false, describe(ref, err)
		}
	}
	pin.Repository = r.withoutSecrets(pin.Repository)
	return pin, true, nil
}

// versionToKeep returns the chart's own locked version, or one that its repository has under a new URL, or "".
func (r *Resolver) versionToKeep(ctx context.Context, ref spec.ChartRef, wanted Pin) string {
	locked, err := r.lockedPin(ctx, ref, wanted)
	if err != nil || locked == nil || locked.isFromOtherRepository(wanted, ref.Repositories) {
		return ""
	}
	if !standsFor(locked.address(), wanted.address()) {
		ref.Version = locked.Version
		if _, err := r.newestVersion(ctx, ref); err != nil {
			return ""
		}
	}
	return locked.Version
}

func (r *Resolver) newestVersion(ctx context.Context, ref spec.ChartRef) (string, error) {
	q, err := r.requestFor(ctx, ref)
	if err != nil {
		return "", err
	}
	if !q.access.isOCI() {
		found, err := r.findInIndex(ctx, q)
		return found.Version, err
	}
	// Pulling it shows that a tag exists, and is a chart.
	if _, err := r.pull(ctx, q); err != nil {
		return "", err
	}
	return withArtifact(ctx, r, q, r.pickTag)
}

// WriteLock writes a lock file, unless it has these very pins in this order.
func WriteLock(path string, pins []Pin) (changed bool, err error) {
	lock := lockFile{
		Version: followedHelmfile, Dependencies: pins,
		Digest: "sha256:" + cache.Digest(fmt.Append(nil, pins)), Generated: time.Now().UTC().Format(time.RFC3339),
	}
	// A file that cannot be read has nothing to keep.
	if old, _ := readLock(path); old != nil {
		if slices.Equal(distinct(old.Dependencies), distinct(pins)) {
			return false, nil
		}
		lock.Version = cmp.Or(old.Version, lock.Version)
	}
	var text bytes.Buffer
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	if err := errors.Join(encoder.Encode(lock), encoder.Close()); err != nil {
		return false, err
	}
	return true, atomicfile.Replace(path, text.Bytes())
}

// distinct drops repeated entries, of which helmfile writes one for each release.
func distinct(pins []Pin) []Pin {
	seen := map[Pin]bool{}
	return slices.DeleteFunc(slices.Clone(pins), func(pin Pin) bool {
		repeated := seen[pin]
		seen[pin] = true
		return repeated
	})
}

func comparePins(a, b Pin) int {
	newerFirst := 0
	versionA, errA := semver.NewVersion(a.Version)
	if versionB, errB := semver.NewVersion(b.Version); errA == nil && errB == nil {
		newerFirst = versionB.Compare(versionA)
	}
	return cmp.Or(cmp.Compare(a.Name, b.Name), newerFirst, cmp.Compare(b.Version, a.Version), cmp.Compare(a.Repository, b.Repository))
}
