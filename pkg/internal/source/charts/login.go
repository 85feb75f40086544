package charts

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"

	"oras.land/oras-go/v2/registry/remote"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/credentials"
	"oras.land/oras-go/v2/registry/remote/errcode"

	"github.com/helmright/helmright/pkg/internal/spec"
)

// withLoginOfHost gives a the login of another repository on its host and port. Helm keeps one login
// for each registry, so in helmfile the last repository that logs in does so for all.
func (r *Resolver) withLoginOfHost(ctx context.Context, a access, ref spec.ChartRef) (access, error) {
	for _, other := range slices.Backward(r.declaredFor(ref)) {
		if address := publicURL(other); !strings.HasPrefix(address, ociScheme) || !strings.EqualFold(registryHost(address), registryHost(a.URL)) {
			continue
		}
		lender, err := r.accessTo(ctx, other, ref)
		if err != nil || lender.Username != "" && lender.Password != "" {
			a.Username = lender.Username
			a.Password = lender.Password
			return a, err
		}
	}
	return a, nil
}

// registryClient logs in to a registry on demand, and in memory only.
func (r *Resolver) registryClient(ctx context.Context, a access) (*auth.Client, error) {
	a.URL = registryHost(a.URL)
	return r.registries.Do(ctx, a, func() (*auth.Client, error) {
		client, err := r.client(ctx, a.TLS)
		login := auth.StaticCredential(a.URL, auth.Credential{Username: a.Username, Password: a.Password})
		if a.Username == "" || a.Password == "" {
			login = r.storedLogin(cmp.Or(a.RegistryConfig, r.helmConfig.load().settings.RegistryConfig))
		}
		return &auth.Client{Client: client, Header: http.Header{"User-Agent": {userAgent}}, Cache: auth.NewCache(), Credential: login}, err
	})
}

// storedLogin looks in Helm's file and then in Docker's, and runs the credential helpers that they name.
func (r *Resolver) storedLogin(helmFile string) auth.CredentialFunc {
	return func(ctx context.Context, host string) (auth.Credential, error) {
		options := credentials.StoreOptions{DetectDefaultNativeStore: true}
		var stores []credentials.Store
		// Helm leaves an empty file behind, which the library cannot read.
		if info, err := os.Stat(helmFile); err == nil && info.Size() > 0 {
			store, err := credentials.NewStore(helmFile, options)
			if err != nil {
				return auth.EmptyCredential, err
			}
			stores = append(stores, store)
		}
		if store, err := credentials.NewStoreFromDocker(options); err == nil {
			stores = append(stores, store)
		}
		for _, store := range stores {
			login, err := credentials.Credential(store)(ctx, host)
			if err != nil {
				// A public chart needs no login, so a broken helper need not stop the run.
				r.Log.Warn(fmt.Sprintf("The stored login for %s cannot be read: %v.", host, err))
			} else if login != auth.EmptyCredential {
				r.Mask(cmp.Or(login.Password, login.RefreshToken, login.AccessToken))
				return login, nil
			}
		}
		return auth.EmptyCredential, nil
	}
}

func (r *Resolver) ping(ctx context.Context, a access) error {
	registry, err := remote.NewRegistry(registryHost(a.URL))
	if err != nil {
		return err
	}
	registry.PlainHTTP = a.PlainHTTP
	if registry.Client, err = r.registryClient(ctx, a); err != nil {
		return err
	}
	err = registry.Ping(ctx)
	// Without credentials there is no login to check, and many public registries refuse this one request.
	if err == nil || a.Password == "" && isRefusal(err) {
		return nil
	}
	return fmt.Errorf("%w%s", err, registryHint(err))
}

func isRefusal(err error) bool {
	if response, ok := errors.AsType[*errcode.ErrorResponse](err); ok {
		return response.StatusCode == http.StatusUnauthorized || response.StatusCode == http.StatusForbidden
	}
	return errors.Is(err, auth.ErrBasicCredentialNotFound)
}

func registryHint(err error) string {
	switch {
	case isRefusal(err):
		return "; check the repository's username and password, or the login that Helm or Docker has stored"
	case errors.Is(err, http.ErrSchemeMismatch), strings.Contains(err.Error(), "does not look like a TLS handshake"):
		return "; for a registry without TLS, set `plainHttp: true`"
	}
	return ""
}
