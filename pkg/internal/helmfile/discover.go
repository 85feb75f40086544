package helmfile

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/helmright/helmright/pkg/internal/source/download"
	"github.com/helmright/helmright/pkg/internal/spec"
)

const standardInput = "-"

// ErrNoReleaseFile means that the file to start from does not exist.
var ErrNoReleaseFile = errors.New("there is no release file")

// loadRoot loads what the command line names. The file is not nil even after an error.
func (r *run) loadRoot(ctx context.Context) (*file, error) {
	ctx, r.abort = context.WithCancelCause(ctx)
	defer r.abort(nil)
	root := &file{run: r, selector: r.selector, fromCommandLine: true}
	place, err := r.findEntry(ctx)
	if err != nil {
		return root, err
	}
	r.keyRoot = workTreeRoot(place.dir(r.workDir))
	root.setLocation(place)
	return root, root.load(ctx)
}

func (r *run) findEntry(ctx context.Context) (location, error) {
	switch {
	case r.Path == standardInput:
		return location{path: standardInput}, nil
	case spec.IsRemote(r.Path):
		path, err := r.Remote.Fetch(ctx, r.Path)
		return location{path: path, remote: withoutCredentials(r.Path)}, err
	case r.Path != "":
		path := absolute(r.workDir, r.Path)
		if !exists(path) {
			return location{}, fmt.Errorf("%w: %s does not exist; check -f and HELMFILE_FILE_PATH", ErrNoReleaseFile, r.Path)
		}
		return location{path: path}, nil
	}
	found := slices.DeleteFunc([]string{"helmfile.yaml", "helmfile.yaml.gotmpl", "helmfile.d"}, func(name string) bool {
		return !exists(filepath.Join(r.workDir, name))
	})
	switch len(found) {
	case 0:
		return location{}, fmt.Errorf("%w: no helmfile.yaml, helmfile.yaml.gotmpl or helmfile.d is here; name one with -f", ErrNoReleaseFile)
	case 1:
		return location{path: filepath.Join(r.workDir, found[0])}, nil
	}
	return location{}, fmt.Errorf("found %s; keep one, or choose with -f", strings.Join(found, " and "))
}

var stateFileName = regexp.MustCompile(`\.ya?ml(\.gotmpl)?$`)

// folderFiles lists the release files of a folder by name.
func folderFiles(folder location) ([]location, error) {
	entries, err := os.ReadDir(folder.path)
	var files []location
	for _, entry := range entries {
		if !entry.IsDir() && stateFileName.MatchString(entry.Name()) {
			files = append(files, folder.beside(folder.path, filepath.Join(folder.path, entry.Name())))
		}
	}
	return files, err
}

// location is where a file is on this machine and, if it was fetched, where from.
type location struct {
	path   string
	remote string
}

func (l location) dir(workDir string) string {
	switch {
	case l.path == standardInput:
		return workDir
	case isDir(l.path):
		return l.path
	}
	return filepath.Dir(l.path)
}

// beside locates a path that the file at l, in dir, names. What a remote file names is remote too.
func (l location) beside(dir, path string) location {
	if l.remote == "" {
		return location{path: path}
	}
	return location{path: path, remote: l.remote + "#" + relative(dir, path)}
}

// key names a file the same in every checkout.
func (r *run) key(place location) string {
	if place.remote != "" {
		return place.remote
	}
	if place.path == standardInput {
		return standardInput
	}
	return relative(r.keyRoot, place.path)
}

// workTreeRoot returns the root of the git work tree that holds start, or else start.
func workTreeRoot(start string) string {
	for dir := start; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if exists(filepath.Join(dir, ".git")) {
			return dir
		}
	}
	return start
}

var urlCredentials = regexp.MustCompile(`(//)[^/@]*:[^/@]*@|(https?://)[^/@]*@|` +
	`([?&](?i:[a-z_-]*(?:key|secret|token|signature|credential)[a-z_-]*)=)[^&]*`)

// withoutCredentials gives the form of a source in a file's key, which is stored and so cannot change.
func withoutCredentials(source string) string {
	return urlCredentials.ReplaceAllString(source, "$1$2$3")
}

// shownSource prepares a path or a remote source for printing. It hides any query value that may be a credential.
func shownSource(source string) string {
	source = withoutCredentials(source)
	if spec.IsRemote(source) {
		return download.Redact(source)
	}
	return source
}
