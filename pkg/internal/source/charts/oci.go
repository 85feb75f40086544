package charts

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	helmregistry "helm.sh/helm/v3/pkg/registry"
	"oras.land/oras-go/v2/content"
	"oras.land/oras-go/v2/errdef"
	"oras.land/oras-go/v2/registry"
	"oras.land/oras-go/v2/registry/remote"

	"github.com/helmright/helmright/pkg/internal/source/cache"
)

const maxManifestBytes = 4 << 20

// artifact is a chart in a registry.
type artifact struct {
	*remote.Repository
	request request
	// version is a tag or a range. With digest it may be empty.
	version string
	digest  string
}

// key names something of the artifact: ":" and a tag, or "/tags".
func (a artifact) key(suffix string) fetchKey {
	return fetchKey{a.request.access, ociScheme + a.Reference.String() + suffix, a.request.freshness}
}

// openArtifact reads name[:tag][@digest]; the tag and the digest may be in the version instead.
func (r *Resolver) openArtifact(ctx context.Context, q request) (artifact, error) {
	name, digest, _ := strings.Cut(q.chart, "@")
	name, tag, _ := strings.Cut(name, ":")
	a := artifact{request: q}
	a.version, a.digest, _ = strings.Cut(q.version, "@")
	if strings.HasPrefix(a.version, "sha256:") {
		a.digest = a.version
		a.version = ""
	}
	tag = strings.ReplaceAll(tag, "_", "+")
	if tag != "" {
		if !satisfies(tag, a.version) {
			return a, fmt.Errorf("its tag %s and the version %s disagree", tag, a.version)
		}
		a.version = tag
	}
	if digest != "" {
		if a.digest != "" && a.digest != digest {
			return a, errors.New("its digest and the one in the version disagree")
		}
		a.digest = digest
	}
	var err error
	registry := strings.TrimPrefix(strings.TrimSuffix(q.access.URL, "/"), ociScheme)
	if a.Repository, err = remote.NewRepository(registry + "/" + name); err != nil {
		return a, err
	}
	a.PlainHTTP = q.access.PlainHTTP
	a.Client, err = r.registryClient(ctx, q.access)
	return a, err
}

// pull returns the checked archive of a chart in a registry.
func (r *Resolver) pull(ctx context.Context, q request) ([]byte, error) {
	return withArtifact(ctx, r, q, r.pullArtifact)
}

func withArtifact[T any](ctx context.Context, r *Resolver, q request, ask func(context.Context, artifact) (T, error)) (T, error) {
	return verifiedFirst(q.access, q.freshness, func(via access) (answer T, err error) {
		q.access = via
		a, err := r.openArtifact(ctx, q)
		if err != nil {
			return answer, err
		}
		if answer, err = ask(ctx, a); err != nil {
			err = fmt.Errorf("asked %s%s: %w%s", ociScheme, a.Reference, err, registryHint(err))
		}
		return answer, err
	})
}

func (r *Resolver) pullArtifact(ctx context.Context, a artifact) ([]byte, error) {
	manifest, err := r.chartManifest(ctx, a)
	if err != nil {
		return nil, err
	}
	archive, err := r.layer(ctx, a, manifest, chartLayerTypes...)
	if err != nil {
		return nil, err
	}
	parsed, err := r.loadArchive(ctx, archive)
	if err != nil {
		return nil, err
	}
	if _, err := semver.NewVersion(a.version); err == nil && a.digest != "" && !satisfies(parsed.Metadata.Version, a.version) {
		return nil, fmt.Errorf("the digest is that of version %s, not of %s", parsed.Metadata.Version, a.version)
	}
	if a.request.keyring == "" {
		return archive, nil
	}
	signature, err := r.layer(ctx, a, manifest, helmregistry.ProvLayerMediaType)
	if err != nil {
		return nil, fmt.Errorf("verify is on, and the chart's provenance file is not to be had: %w", err)
	}
	return archive, verify(archiveName(parsed), archive, signature, a.request.keyring)
}

func (r *Resolver) manifest(ctx context.Context, a artifact) ([]byte, error) {
	// A digest wins over the tag, which may have moved.
	if a.digest != "" {
		return r.byDigest(ctx, a.key(""), strings.TrimPrefix(a.digest, "sha256:"), func() ([]byte, error) {
			return fetchManifest(ctx, a, a.digest)
		})
	}
	version, err := r.pickTag(ctx, a)
	if err != nil {
		return nil, err
	}
	// A tag cannot hold a plus sign.
	tag := strings.ReplaceAll(version, "+", "_")
	key := a.key(":" + tag)
	text, err := r.downloads.Do(ctx, key, func() ([]byte, error) {
		return r.remembered(key, func(known []byte) ([]byte, error) { return currentManifest(ctx, a, tag, known) })
	})
	if errors.Is(err, errdef.ErrNotFound) {
		if versions, listErr := r.versionsOf(ctx, a); listErr == nil && len(versions.sorted()) > 0 {
			return nil, fmt.Errorf("it has no version %q (nearest: %s)", version, versions.nearest(version))
		}
	}
	return text, err
}

// currentManifest returns known if the tag still points to it. Registries count a GET of a manifest
// against their rate limits, and a HEAD not. Where HEAD fails, the GET says why.
func currentManifest(ctx context.Context, a artifact, tag string, known []byte) ([]byte, error) {
	if known != nil {
		descriptor, err := a.Resolve(ctx, tag)
		if err == nil && descriptor.Digest.Encoded() == cache.Digest(known) {
			return known, nil
		}
		if _, unreachable := errors.AsType[*url.Error](err); unreachable {
			return nil, err
		}
	}
	return fetchManifest(ctx, a, tag)
}

func fetchManifest(ctx context.Context, a artifact, reference string) ([]byte, error) {
	descriptor, body, err := a.FetchReference(ctx, reference)
	if err != nil {
		return nil, err
	}
	defer func() { _ = body.Close() }()
	if descriptor.Size > maxManifestBytes {
		return nil, errors.New("its manifest is too large to be that of a chart")
	}
	return content.ReadAll(body, descriptor)
}

// pickTag lists the tags only for a range, as Helm does.
func (r *Resolver) pickTag(ctx context.Context, a artifact) (string, error) {
	_, versionErr := semver.NewVersion(a.version)
	if _, rangeErr := parseRange(a.version, a.request.devel); versionErr == nil || rangeErr != nil {
		return a.version, nil
	}
	pick := func(when freshness) (string, error) {
		a.request.freshness = when
		versions, err := r.versionsOf(ctx, a)
		if err != nil {
			return "", err
		}
		version, err := versions.ofCharts(a.version).pick(a.version, a.request.devel)
		if err == nil {
			return version, nil
		}
		if loose, looseErr := versions.pick(a.version, a.request.devel); looseErr == nil {
			err = fmt.Errorf("%w; as in Helm, a range passes over a tag such as %s. If that is a chart, write ^%[2]s", err, loose)
		}
		return "", err
	}
	wanted := a.request.freshness
	version, err := pick(wanted)
	if err != nil && wanted == askIfMissing {
		return pick(alwaysAsk)
	}
	return version, err
}

func (r *Resolver) versionsOf(ctx context.Context, a artifact) (*versionList, error) {
	key := a.key("/tags")
	return r.tags.Do(ctx, key, func() (*versionList, error) {
		text, err := r.remembered(key, func([]byte) ([]byte, error) {
			tags, err := registry.Tags(ctx, a.Repository)
			// Tags such as 1, 1.2 or a build number are aliases, not versions.
			tags = slices.DeleteFunc(tags, func(tag string) bool { return strings.Count(tag, ".") < 2 })
			return []byte(strings.Join(tags, "\n")), err
		})
		return &versionList{names: strings.Fields(strings.ReplaceAll(string(text), "_", "+"))}, err
	})
}

// remembered keeps a registry's answer for the runs that are told not to ask again. fetch is given the last one, if any.
func (r *Resolver) remembered(key fetchKey, fetch func(known []byte) ([]byte, error)) ([]byte, error) {
	record, known, cached := r.lookup(key.access, key.address)
	if cached && key.freshness != alwaysAsk {
		return known, nil
	}
	if key.freshness == neverAsk {
		return nil, errNotCached
	}
	data, err := fetch(known)
	if err == nil && cache.Digest(data) != record.Content {
		r.remember(key.access, key.address, cache.Record{}, data)
	}
	return data, err
}

func (r *Resolver) layer(ctx context.Context, a artifact, manifest ocispec.Manifest, mediaTypes ...string) ([]byte, error) {
	i := slices.IndexFunc(manifest.Layers, func(layer ocispec.Descriptor) bool { return slices.Contains(mediaTypes, layer.MediaType) })
	if i < 0 {
		return nil, fmt.Errorf("it has no layer of type %s", mediaTypes[0])
	}
	layer := manifest.Layers[i]
	if layer.Size > archiveKind.maxBytes || layer.Digest.Validate() != nil {
		return nil, errors.New("its layer is too large or has no valid digest")
	}
	return r.byDigest(ctx, a.key(""), layer.Digest.Encoded(), func() ([]byte, error) {
		r.Log.Info(fmt.Sprintf("Fetching %s%s.", ociScheme, a.Reference))
		return content.FetchAll(ctx, a.Blobs(), layer)
	})
}
