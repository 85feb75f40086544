package charts

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"path"
	"path/filepath"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/repo"

	"github.com/helmright/helmright/pkg/internal/source/download"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// freshness says when a server is asked about something that is cached under a name.
type freshness int

const (
	alwaysAsk freshness = iota
	askIfMissing
	neverAsk
)

var errNotCached = errors.New("it is not in the cache")

// request asks a repository or registry for a chart.
type request struct {
	access access
	// chart is its name in the index, its path below a registry's URL, or, with direct, its archive's URL.
	chart     string
	direct    bool
	version   string
	devel     bool
	freshness freshness
	// keyring is set if the chart's signature must be checked.
	keyring string
	// ref has the repositories and settings for a registry that an index points to.
	ref spec.ChartRef
}

func (r *Resolver) loadPublished(ctx context.Context, ref spec.ChartRef) (*chart.Chart, error) {
	q, err := r.requestFor(ctx, ref)
	if err != nil {
		return nil, err
	}
	archive, err := r.archive(ctx, q)
	if err != nil {
		return nil, err
	}
	return r.loadArchive(ctx, archive)
}

// requestFor reads repository/chart, oci://host/chart or the URL of an archive.
func (r *Resolver) requestFor(ctx context.Context, ref spec.ChartRef) (request, error) {
	if !strings.Contains(ref.Name, "://") {
		name, chartName, _ := strings.Cut(ref.Name, "/")
		repository, err := r.repositoryNamed(ref, name)
		if err != nil {
			return request{}, err
		}
		return r.newRequest(ctx, ref, repository, chartName)
	}
	repository := r.repositoryFor(ref, ref.Name)
	if strings.HasPrefix(ref.Name, ociScheme) {
		repository.URL = ociScheme + registryHost(ref.Name)
		return r.newRequest(ctx, ref, repository, strings.TrimPrefix(ref.Name, repository.URL+"/"))
	}
	address, _ := splitUser(ref.Name)
	q, err := r.newRequest(ctx, ref, repository, address)
	q.direct = true
	return q, err
}

func (r *Resolver) newRequest(ctx context.Context, ref spec.ChartRef, repository spec.Repository, chartName string) (request, error) {
	a, err := r.accessTo(ctx, repository, ref)
	if err == nil && a.isOCI() && a.Username+a.Password+a.RegistryConfig == "" {
		a, err = r.withLoginOfHost(ctx, a, ref)
	}
	ref.PlainHTTP = ref.PlainHTTP || repository.PlainHTTP
	q := request{access: a, chart: chartName, version: ref.Version, devel: ref.Devel, ref: ref}
	if ref.SkipRefresh {
		q.freshness = askIfMissing
	}
	if ref.Verify || repository.Verify {
		q.keyring = cmp.Or(ref.Keyring, repository.Keyring, defaultKeyring())
	}
	return q, err
}

// archive returns the checked archive that a request asks for.
func (r *Resolver) archive(ctx context.Context, q request) ([]byte, error) {
	if q.access.isOCI() {
		return r.pull(ctx, q)
	}
	found := entry{URL: q.chart}
	var err error
	if !q.direct {
		if found, err = r.findInIndex(ctx, q); err != nil {
			return nil, err
		}
	}
	if strings.HasPrefix(found.URL, ociScheme) {
		return r.pullListed(ctx, q, found)
	}
	address, err := repo.ResolveReferenceURL(q.access.URL, found.URL)
	if err != nil {
		return nil, err
	}
	archive, err := r.downloadListed(ctx, fetchKey{q.access, address, q.freshness}, found)
	if err != nil || q.keyring == "" {
		return archive, err
	}
	parsed, err := url.Parse(address)
	if err != nil {
		return nil, err
	}
	signatureURL := *parsed
	signatureURL.Path = parsed.Path + ".prov"
	signatureURL.RawPath = ""
	signature, err := r.download(ctx, fetchKey{q.access, signatureURL.String(), q.freshness}, "")
	if err != nil {
		return nil, fmt.Errorf("verify is on, and the chart's provenance file is not to be had: %w", err)
	}
	return archive, verify(path.Base(parsed.Path), archive, signature, q.keyring)
}

// pullListed pulls a chart that an index lists by its place in a registry. As in Helm, the registry's
// digests vouch for it, and not the index's, which repositories fill in different ways.
func (r *Resolver) pullListed(ctx context.Context, listed request, found entry) ([]byte, error) {
	ref := listed.ref
	ref.Name = found.URL
	ref.Version = found.Version
	if strings.ContainsAny(path.Base(found.URL), ":@") {
		ref.Version = ""
	}
	q, err := r.requestFor(ctx, ref)
	if err != nil {
		return nil, err
	}
	q.freshness = listed.freshness
	q.keyring = cmp.Or(listed.keyring, q.keyring)
	from := listed.access
	to := &q.access
	to.TLS.CAFile = cmp.Or(to.TLS.CAFile, from.TLS.CAFile)
	to.TLS.SkipVerify = to.TLS.SkipVerify || from.TLS.SkipVerify
	if from.PassCredentials && to.Username+to.Password == "" {
		to.Username = from.Username
		to.Password = from.Password
	}
	return r.pull(ctx, q)
}

// downloadListed downloads the archive of an index's entry. The entry's digest finds it in the cache,
// unless the index is wrong and what is cached under that digest is another chart.
func (r *Resolver) downloadListed(ctx context.Context, key fetchKey, found entry) ([]byte, error) {
	if found.Digest == "" {
		return r.download(ctx, key, "")
	}
	scheme, _, _ := strings.Cut(key.address, "://")
	// A plugin may package the chart anew at each call, so its archive need not match the digest.
	byDigest := key
	if !isWeb(scheme) {
		byDigest.freshness = neverAsk
	}
	archive, err := r.download(ctx, byDigest, found.Digest)
	if err == nil && r.matchesEntry(ctx, archive, found) || err != nil && isWeb(scheme) {
		return archive, err
	}
	archive, err = r.download(ctx, key, "")
	if err == nil && isWeb(scheme) {
		err = checkDigest(key.address, archive, found.Digest)
	}
	if err == nil && !r.matchesEntry(ctx, archive, found) {
		r.Log.Warn(download.Redact(fmt.Sprintf("The index lists %s as %s %s, but its Chart.yaml says otherwise.",
			key.address, found.Chart, found.Version)))
	}
	return archive, err
}

// matchesEntry is false only if the archive is a valid chart with another name or version than the entry.
func (r *Resolver) matchesEntry(ctx context.Context, archive []byte, listed entry) bool {
	c, err := r.loadArchive(ctx, archive)
	return err != nil || c.Name() == path.Base(listed.Chart) && satisfies(c.Metadata.Version, listed.Version)
}

func (r *Resolver) findInIndex(ctx context.Context, q request) (entry, error) {
	find := func(when freshness) (entry, error) {
		index, err := r.catalog(ctx, q.access, when)
		if err != nil {
			return entry{}, err
		}
		found, err := index.find(q.chart, q.version, q.devel)
		if err != nil {
			return entry{}, fmt.Errorf("asked %s: %w", q.access.URL, err)
		}
		return found, nil
	}
	if q.freshness != alwaysAsk {
		if found, err := find(neverAsk); err == nil || q.freshness == neverAsk {
			return found, err
		}
	}
	return find(alwaysAsk)
}

func (r *Resolver) catalog(ctx context.Context, a access, when freshness) (catalog, error) {
	address, err := repo.ResolveReferenceURL(a.URL, "index.yaml")
	if err != nil {
		return nil, err
	}
	return verifiedFirst(a, when, func(via access) (catalog, error) {
		key := fetchKey{via, address, when}
		return r.catalogs.Do(ctx, key, func() (catalog, error) {
			condensed, err := r.revalidate(ctx, key, indexKind)
			if err != nil {
				return nil, err
			}
			return readCatalog(condensed), nil
		})
	})
}

// Refresh brings the cached index of a repository up to date, or checks the login to a registry.
// It returns a few words on what it found.
func (r *Resolver) Refresh(ctx context.Context, repository spec.Repository) (string, error) {
	ref := spec.ChartRef{Name: repository.Name + "/", Dir: filepath.Dir(repository.Source.File), Repositories: []spec.Repository{repository}}
	found, err := r.refresh(ctx, ref)
	if err != nil {
		return "", describeRepository(repository, err)
	}
	return found, nil
}

func (r *Resolver) refresh(ctx context.Context, ref spec.ChartRef) (string, error) {
	q, err := r.requestFor(ctx, ref)
	if err != nil {
		return "", err
	}
	if q.access.isOCI() {
		return "registry answers", r.ping(ctx, q.access)
	}
	index, err := r.catalog(ctx, q.access, alwaysAsk)
	if len(index) == 1 {
		return "1 chart", err
	}
	return fmt.Sprintf("%d charts", len(index)), err
}
