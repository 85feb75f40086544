// Package stores reads secrets with sops and vals. It links many cloud SDKs, so only cli imports it.
package stores

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/getsops/sops/v3"
	"github.com/getsops/sops/v3/decrypt"
	"github.com/getsops/sops/v3/logging"
	"github.com/helmfile/vals"
)

const (
	// missingKeyVariable is helmfile's. There a missing key gives null unless it is "true".
	missingKeyVariable = "HELMFILE_VALS_FAIL_ON_MISSING_KEY_IN_MAP"
	// documents is how many vals keeps: enough that none is fetched twice.
	documents = 1 << 20
)

// silenceSops acts on loggers that belong to the process. What matters in them is in the errors too.
var silenceSops = sync.OnceFunc(func() {
	for _, logger := range logging.Loggers {
		logger.SetOutput(io.Discard)
	}
})

// Backend is the secrets.Backend of one run.
type Backend struct {
	runtime atomic.Pointer[func() (*vals.Runtime, error)]
	locks   sync.Map // of *sync.Mutex, by the result of lockKey
}

// New returns a backend that reaches nothing until it is used.
func New() *Backend {
	b := &Backend{}
	b.Forget()
	return b
}

// Forget drops the documents that vals has read. It has no other way than to start anew.
func (b *Backend) Forget() {
	b.runtime.Store(new(sync.OnceValues(func() (*vals.Runtime, error) {
		setting := cmp.Or(strings.TrimSpace(os.Getenv(missingKeyVariable)), "true")
		failOnMissingKey, err := strconv.ParseBool(setting)
		if err != nil {
			return nil, fmt.Errorf("%s is %q; set it to true or false", missingKeyVariable, setting)
		}
		// The SDKs' logs would show credentials, past the run's masking.
		return vals.New(vals.Options{
			LogOutput: io.Discard, AWSLogLevel: "off", CacheSize: documents,
			FailOnMissingKeyInMap: failOnMissingKey,
		})
	})))
}

// Decrypt returns the plain form of a sops document.
func (b *Backend) Decrypt(encrypted []byte, format string) ([]byte, error) {
	silenceSops()
	plain, err := decrypt.Data(encrypted, format)
	if errors.Is(err, sops.MetadataNotFound) {
		return nil, errors.New("it has no sops metadata; encrypt it with sops, or list it under values")
	}
	return plain, withKeyFailures(err)
}

// Lookup returns the value of one reference.
func (b *Backend) Lookup(ref string) (any, error) {
	silenceSops()
	runtime, err := (*b.runtime.Load())()
	if err != nil {
		return nil, err
	}
	stored, _ := b.locks.LoadOrStore(lockKey(ref), &sync.Mutex{})
	lock, _ := stored.(*sync.Mutex)
	lock.Lock()
	defer lock.Unlock()

	result, err := runtime.Eval(map[string]any{"value": "ref+" + ref})
	if err == nil {
		return result["value"], nil
	}
	reason := strings.TrimPrefix(err.Error(), "expand "+ref+": ")
	if strings.HasPrefix(reason, "no value found for key") {
		return nil, fmt.Errorf("%s; set %s=false to take it as null", reason, missingKeyVariable)
	}
	return nil, errors.New(reason)
}

// lockKey is the same for lookups that must not overlap: those of one document, so that it is fetched once,
// and all those of a provider that is not known to be safe for concurrent use.
func lockKey(ref string) string {
	scheme, _, _ := strings.Cut(ref, "://")
	switch scheme {
	case "vault", "sops", "file", "exec":
		document, _, _ := strings.Cut(ref, "#")
		return document
	}
	return scheme
}

// withKeyFailures says why each key failed, where the error's own text only counts them.
func withKeyFailures(err error) error {
	var detailed sops.UserError
	if !errors.As(err, &detailed) {
		return err
	}
	return errors.New(strings.TrimSpace(detailed.UserError()))
}
