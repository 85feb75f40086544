package charts

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/helmright/helmright/pkg/internal/source/cache"
	"github.com/helmright/helmright/pkg/internal/source/download"
)

// fetchKey names something that is fetched at most once a run.
type fetchKey struct {
	access    access
	address   string
	freshness freshness
}

// contentKind says how a download is taken and what of it is kept.
type contentKind struct {
	name     string
	maxBytes int64
	// encoding is the Accept-Encoding to send; empty lets net/http ask for gzip and undo it.
	encoding string
	condense func([]byte) ([]byte, error)
}

var (
	indexKind = contentKind{name: "index", maxBytes: 500e6, condense: condenseIndex}
	// Some servers call an archive gzip-encoded, and it must not be unpacked on the way.
	archiveKind = contentKind{
		name: "archive", maxBytes: 100e6, encoding: "identity", condense: func(data []byte) ([]byte, error) { return data, nil },
	}
)

var errNotModified = errors.New("not modified")

// download returns an archive. With a digest it is checked, and a cached copy needs no request.
func (r *Resolver) download(ctx context.Context, key fetchKey, digest string) ([]byte, error) {
	if key.freshness == askIfMissing {
		if data, err := r.downloadOnce(ctx, fetchKey{key.access, key.address, neverAsk}, digest); err == nil {
			return data, nil
		}
		key.freshness = alwaysAsk
	}
	return verifiedFirst(key.access, key.freshness, func(via access) ([]byte, error) {
		return r.downloadOnce(ctx, fetchKey{via, key.address, key.freshness}, digest)
	})
}

func (r *Resolver) downloadOnce(ctx context.Context, key fetchKey, digest string) ([]byte, error) {
	if digest == "" {
		return r.downloads.Do(ctx, key, func() ([]byte, error) { return r.revalidate(ctx, key, archiveKind) })
	}
	return r.byDigest(ctx, key, digest, func() ([]byte, error) {
		data, _, err := r.get(ctx, key, archiveKind, cache.Record{})
		if err == nil {
			err = checkDigest(key.address, data, digest)
		}
		return data, err
	})
}

func checkDigest(address string, archive []byte, digest string) error {
	if actual := cache.Digest(archive); actual != digest {
		return fmt.Errorf("%s has the digest %s, and the repository's index says %s; "+
			"if the archive was replaced on purpose, the index must be rebuilt",
			address, actual, digest)
	}
	return nil
}

// byDigest returns cached content, or else what fetch gives.
func (r *Resolver) byDigest(ctx context.Context, key fetchKey, digest string, fetch func() ([]byte, error)) ([]byte, error) {
	if key.freshness == askIfMissing {
		key.freshness = alwaysAsk
	}
	return r.downloads.Do(ctx, fetchKey{key.access, key.address + "@" + digest, key.freshness}, func() ([]byte, error) {
		if data, ok := r.Cache.Get(digest); ok {
			return data, nil
		}
		if key.freshness == neverAsk {
			return nil, errNotCached
		}
		data, err := fetch()
		if err == nil {
			r.Cache.Put(data)
		}
		return data, err
	})
}

// revalidate returns the kept form of what is at a URL now, and condenses it only if it has changed.
func (r *Resolver) revalidate(ctx context.Context, key fetchKey, kind contentKind) ([]byte, error) {
	name := kind.name + " " + key.address
	known, content, cached := r.lookup(key.access, name)
	if cached && key.freshness != alwaysAsk {
		return content, nil
	}
	if key.freshness == neverAsk {
		return nil, errNotCached
	}
	data, record, err := r.get(ctx, key, kind, known)
	switch {
	case cached && errors.Is(err, errNotModified):
		return content, nil
	case cached && err != nil:
		return nil, fmt.Errorf("%w; --skip-refresh would use the cached %s", err, kind.name)
	case err != nil:
		return nil, err
	}
	record.Content = known.Content
	record.Origin = cache.Digest(data)
	if record.Origin != known.Origin {
		if content, err = kind.condense(data); err != nil {
			return nil, fmt.Errorf("%s: %w", key.address, err)
		}
	}
	if record != known {
		r.remember(key.access, name, record, content)
	}
	return content, nil
}

// get downloads a URL, unless it still is what known describes.
func (r *Resolver) get(ctx context.Context, key fetchKey, kind contentKind, known cache.Record) ([]byte, cache.Record, error) {
	if known.Content == "" {
		r.Log.Info(fmt.Sprintf("Fetching %s.", download.Redact(key.address)))
	}
	if scheme, _, _ := strings.Cut(key.address, "://"); !isWeb(scheme) {
		data, err := r.helmConfig.downloadByPlugin(ctx, key.access, key.address)
		return data, cache.Record{}, err
	}
	client, err := r.client(ctx, key.access.TLS)
	if err != nil {
		return nil, cache.Record{}, err
	}
	request, err := newRequest(ctx, key, kind, known)
	if err != nil {
		return nil, cache.Record{}, err
	}
	if known.ETag == "" && known.LastModified != "" {
		if err := checkTime(client, request, known.LastModified); err != nil {
			return nil, cache.Record{}, err
		}
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, cache.Record{}, err
	}
	defer func() { _ = response.Body.Close() }()
	if err := checkStatus(key, response); err != nil {
		return nil, cache.Record{}, err
	}
	data, err := readAtMost(response.Body, kind.maxBytes)
	if err != nil {
		return nil, cache.Record{}, fmt.Errorf("%s: %w", key.address, err)
	}
	return data, validators(response.Header), nil
}

// checkTime fails with errNotModified if what the request asks for still has the very same time.
// If-Modified-Since would also pass a file with an earlier one, as a restored backup has.
func checkTime(client *http.Client, request *http.Request, known string) error {
	head := request.Clone(request.Context())
	head.Method = http.MethodHead
	response, err := client.Do(head)
	if err != nil {
		return err
	}
	_ = response.Body.Close() // it is empty
	if response.StatusCode == http.StatusOK && response.Header.Get("Last-Modified") == known {
		return errNotModified
	}
	return nil
}

func (r *Resolver) client(ctx context.Context, settings download.TLS) (*http.Client, error) {
	return r.clients.Do(ctx, settings, func() (*http.Client, error) { return download.NewClient(settings, r.Retries, r.Log) })
}

func newRequest(ctx context.Context, key fetchKey, kind contentKind, known cache.Record) (*http.Request, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, key.address, nil)
	if err != nil {
		return nil, err
	}
	for name, value := range map[string]string{
		"User-Agent": userAgent, "Accept-Encoding": kind.encoding, "If-None-Match": known.ETag,
	} {
		if value != "" {
			request.Header.Set(name, value)
		}
	}
	a := key.access
	home, err := url.Parse(a.URL)
	if err == nil && a.Username+a.Password != "" && (a.PassCredentials || download.Trusts(home, request.URL)) {
		request.SetBasicAuth(a.Username, a.Password)
	}
	return request, err
}

// userAgent starts as Helm's does, since some repositories serve by it.
const userAgent = "Helm/3 helmright"

func checkStatus(key fetchKey, response *http.Response) error {
	hint := ""
	switch response.StatusCode {
	case http.StatusOK:
		return nil
	case http.StatusNotModified:
		return errNotModified
	case http.StatusUnauthorized, http.StatusForbidden:
		switch {
		case response.Request.Header.Get("Authorization") != "":
			hint = "; check the repository's username and password"
		case key.access.Username+key.access.Password != "":
			hint = "; the repository's credentials go to its own host alone, and with passCredentials to those that its index names"
		default:
			hint = "; give the repository a username and password"
		}
	}
	return fmt.Errorf("%s answers %s%s", key.address, response.Status, hint)
}

// validators returns what tells a later run that nothing has changed. A time counts in seconds,
// so that of a file changed within the second of the answer would hide a further change.
func validators(header http.Header) cache.Record {
	modified, modifiedErr := http.ParseTime(header.Get("Last-Modified"))
	answered, answeredErr := http.ParseTime(header.Get("Date"))
	record := cache.Record{ETag: header.Get("ETag")}
	if modifiedErr == nil && answeredErr == nil && answered.After(modified) {
		record.LastModified = header.Get("Last-Modified")
	}
	return record
}

func readAtMost(reader io.Reader, limit int64) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(reader, limit+1))
	if int64(len(data)) > limit {
		return nil, fmt.Errorf("it is larger than the limit of %s", download.Size(limit))
	}
	return data, err
}
