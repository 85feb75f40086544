package charts

import (
	"crypto/tls"
	"errors"
	"strings"

	"github.com/helmright/helmright/pkg/internal/source/cache"
)

// unverifiedPrefix starts the names of the cache's records that only a release which waives TLS may read.
const unverifiedPrefix = "unverified "

// verifiedFirst waives the check of a certificate only once it has failed. So a release that may
// skip the check shares the fetches of those that may not, and never the other way round.
func verifiedFirst[T any](a access, when freshness, fetch func(access) (T, error)) (T, error) {
	scheme, _, _ := strings.Cut(a.URL, "://")
	// A plugin's failures cannot be told apart, and the cache may answer with no connection at all.
	if !a.TLS.SkipVerify || when != alwaysAsk || !isWeb(scheme) && !a.isOCI() {
		return fetch(a)
	}
	strict := a
	strict.TLS.SkipVerify = false
	result, err := fetch(strict)
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		return fetch(a)
	}
	return result, err
}

func (a access) waivesTLS() bool { return a.TLS.SkipVerify || a.PlainHTTP }

// lookup returns the cached record of a name. One that was fetched without TLS verification counts only if a skips that too.
func (r *Resolver) lookup(a access, name string) (cache.Record, []byte, bool) {
	if a.waivesTLS() {
		if record, content, ok := r.Cache.Lookup(unverifiedPrefix + name); ok {
			return record, content, true
		}
	}
	return r.Cache.Lookup(name)
}

// remember keeps an answer. A verified one also replaces an unverified one, which would otherwise hide it.
func (r *Resolver) remember(a access, name string, record cache.Record, content []byte) {
	if _, _, exists := r.Cache.Lookup(unverifiedPrefix + name); exists || a.waivesTLS() {
		r.Cache.Remember(unverifiedPrefix+name, record, content)
	}
	if !a.waivesTLS() {
		r.Cache.Remember(name, record, content)
	}
}
