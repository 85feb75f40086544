// Package kubeconfig points other programs at one context of the user's kubeconfig, which it never changes.
package kubeconfig

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

// helmContextVariable replaces the current context for Helm, and so for a release that names none.
const helmContextVariable = "HELM_KUBECONTEXT"

// Files is the kubeconfig of a run. It is read for each question, since a hook may add to it. It is safe for concurrent use.
type Files struct {
	// Explicit gives the path that takes the place of $KUBECONFIG, or "". A release file may name it in mid-run.
	Explicit func() string

	mu      sync.Mutex
	written []string
}

func (f *Files) rules() *clientcmd.ClientConfigLoadingRules {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = f.Explicit()
	rules.MigrationRules = nil // they would copy files about in the home folder
	return rules
}

// load gives an empty kubeconfig for one that cannot be read. Whoever connects with it reports that.
func (f *Files) load() *clientcmdapi.Config {
	config, err := f.rules().Load()
	if err != nil {
		return clientcmdapi.NewConfig()
	}
	return config
}

// Current is the context of a release that names none.
func (f *Files) Current() string {
	return cmp.Or(os.Getenv(helmContextVariable), f.load().CurrentContext)
}

// HasSeveralContexts reports whether there is a choice of contexts.
func (f *Files) HasSeveralContexts() bool { return len(f.load().Contexts) > 1 }

// Environ returns the variables under which a program, in any folder, takes context as the current one.
// A context that the kubeconfig lacks is not chosen, as the program may be what adds it.
func (f *Files) Environ(context string) ([]string, error) {
	paths := f.rules().GetLoadingPrecedence()
	for i, path := range paths {
		if absolute, err := filepath.Abs(path); err == nil && path != "" {
			paths[i] = absolute
		}
	}
	var variables []string
	needsPaths := f.Explicit() != "" || os.Getenv(clientcmd.RecommendedConfigPathEnvVar) != ""
	context = cmp.Or(context, os.Getenv(helmContextVariable))
	if context != "" {
		config := f.load()
		known := config.Contexts[context] != nil
		if known && os.Getenv(helmContextVariable) != "" {
			variables = append(variables, helmContextVariable+"="+context)
		}
		if known && config.CurrentContext != context {
			choice, err := f.writeChoice(context)
			if err != nil {
				return nil, fmt.Errorf("choose the context %s: %w", context, err)
			}
			paths = slices.Insert(paths, 0, choice)
			needsPaths = true
		}
	}
	if needsPaths {
		variables = append(variables, clientcmd.RecommendedConfigPathEnvVar+"="+strings.Join(paths, string(filepath.ListSeparator)))
	}
	return variables, nil
}

// writeChoice writes a kubeconfig that holds no more than the current context. Of several files, the first that has one wins.
// Each program gets its own, because `kubectl config use-context` writes to it. It stays until Close, for any child that lives on.
func (f *Files) writeChoice(context string) (string, error) {
	file, err := os.CreateTemp("", "helmright-context-")
	if err != nil {
		return "", err
	}
	f.mu.Lock()
	f.written = append(f.written, file.Name())
	f.mu.Unlock()
	err = json.NewEncoder(file).Encode(map[string]string{"apiVersion": "v1", "kind": "Config", "current-context": context})
	return file.Name(), errors.Join(err, file.Close())
}

// Reference adds the context, and the one file that defines it, to a k8s:// reference of vals.
// What the reference names itself stays, and so does any other kind of reference.
func (f *Files) Reference(ref, context string) string {
	if !strings.HasPrefix(ref, "k8s://") {
		return ref
	}
	parsed, err := url.Parse(ref)
	if err != nil {
		return ref
	}
	query := parsed.Query()
	if query.Has("inCluster") || query.Has("kubeConfigPath") {
		return ref
	}
	config := f.load()
	context = cmp.Or(query.Get("kubeContext"), context, os.Getenv(helmContextVariable), config.CurrentContext)
	entry := config.Contexts[context]
	if entry == nil {
		return ref
	}
	query.Set("kubeContext", context)
	query.Set("kubeConfigPath", entry.LocationOfOrigin)
	// A plus sign would end the reference.
	parsed.RawQuery = strings.ReplaceAll(query.Encode(), "+", "%20")
	return parsed.String()
}

// Close removes what Environ has written.
func (f *Files) Close() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	var errs []error
	for _, path := range f.written {
		errs = append(errs, os.RemoveAll(path))
	}
	f.written = nil
	return errors.Join(errs...)
}
