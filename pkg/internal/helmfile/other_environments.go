package helmfile

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"regexp"
	"slices"
)

// OtherEnvironments is what the files of a run declare for the environments that the run is not for.
type OtherEnvironments struct {
	Loaded []*Result
	// Unknown says, for each environment that is missing from Loaded, why.
	Unknown []error
	// DefaultIsImplied is set if no file defines the default environment, which may then be one that nobody uses.
	DefaultIsImplied bool
}

// LoadOthers loads the files of request once more for each other environment, without selectors or warnings.
func (l Loader) LoadOthers(ctx context.Context, request Request, loaded *Result) OtherEnvironments {
	defined := environmentNames(loaded.files)
	others := OtherEnvironments{DefaultIsImplied: !slices.Contains(defined, DefaultEnvironment)}
	if loaded.definesAnyEnvironment() {
		others.Unknown = append(others.Unknown, errors.New("the files define whichever environment is asked for"))
	}
	l.Log = slog.New(slog.DiscardHandler)
	request.Selectors = nil
	done := map[string]bool{loaded.Environment: true}
	for queue := append(defined, DefaultEnvironment); len(queue) > 0; queue = queue[1:] {
		request.Environment = queue[0]
		if done[request.Environment] {
			continue
		}
		done[request.Environment] = true
		result, err := l.loadAgain(ctx, request)
		if err == nil {
			// A file that only this environment includes may define more.
			others.Loaded = append(others.Loaded, result)
			queue = append(queue, environmentNames(result.files)...)
		} else if request.Environment != DefaultEnvironment || !others.DefaultIsImplied {
			others.Unknown = append(others.Unknown, fmt.Errorf("the environment %s cannot be loaded: %w", request.Environment, err))
		}
	}
	return others
}

func (l Loader) loadAgain(ctx context.Context, request Request) (*Result, error) {
	if request.Path == standardInput {
		return nil, errors.New("standard input has been read")
	}
	return l.Load(ctx, request)
}

var environmentNameAsKey = regexp.MustCompile(`(?m)^\s+["']?\{\{[^}]*\.Environment\.Name[^}]*\}\}["']?\s*:`)

// definesAnyEnvironment is true if a file has `{{ .Environment.Name }}:` under environments, so that their names cannot be listed.
func (r *Result) definesAnyEnvironment() bool {
	return slices.ContainsFunc(r.files, func(f *file) bool {
		definition, ok := f.doc.Environments[r.Environment]
		if info, err := os.Stat(definition.at.File); !ok || err != nil || !info.Mode().IsRegular() {
			return false
		}
		text, err := os.ReadFile(definition.at.File)
		return err == nil && environmentNameAsKey.Match(text)
	})
}
