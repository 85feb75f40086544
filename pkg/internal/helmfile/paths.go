package helmfile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/helmright/helmright/pkg/internal/helmfile/textfile"
	"github.com/helmright/helmright/pkg/internal/spec"
)

func absolute(dir, path string) string {
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// relative gives a slash path from dir, or path itself if there is none.
func relative(dir, path string) string {
	if rel, err := filepath.Rel(dir, path); err == nil {
		path = rel
	}
	return filepath.ToSlash(path)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

var globCharacters = strings.NewReplacer("*", "[*]", "?", "[?]", "[", "[[]")

// glob lists the matches of a pattern in order. Whatever is in the name of dir is no pattern.
func glob(dir, pattern string) ([]string, error) {
	if path := absolute(dir, pattern); exists(path) {
		return []string{path}, nil
	}
	return filepath.Glob(absolute(globCharacters.Replace(dir), pattern))
}

var (
	missingLevels = map[string]slog.Level{"Warn": slog.LevelWarn, "Info": slog.LevelInfo, "Debug": slog.LevelDebug}
	missingBranch = regexp.MustCompile(`did not match any file|not found in upstream|couldn't find remote ref|invalid ref`)
)

// or fills what m leaves open from outer.
func (m missingFiles) or(outer missingFiles) missingFiles {
	m.Handler = cmp.Or(m.Handler, outer.Handler)
	m.Config.IgnoreMissingGitBranch = cmp.Or(m.Config.IgnoreMissingGitBranch, outer.Config.IgnoreMissingGitBranch)
	return m
}

// find resolves a path, pattern or remote source that the file names. It returns nothing
// if that is missing and allowed to be. what says in a message which kind of file it is.
func (f *file) find(ctx context.Context, name word, what string, policy missingFiles) ([]location, error) {
	found, err := f.search(ctx, name.text, policy)
	shown := shownSource(name.text)
	if err != nil {
		return nil, fmt.Errorf("%s: %s %s: %w", name.at, what, shown, err)
	}
	if len(found) > 0 {
		return found, nil
	}
	if !spec.IsRemote(shown) && !filepath.IsAbs(shown) && f.dir != f.run.workDir {
		shown += " in " + textfile.Display(f.dir)
	}
	level, allowed := missingLevels[textOf(policy.Handler)]
	if !allowed {
		err := fmt.Errorf("%s: there is no %s %s; fix the path, or allow for it with `missingFileHandler: Warn`", name.at, what, shown)
		if strings.Contains(name.text, "{{") && !f.isTemplate(location{path: name.at.File}) {
			err = withRenderAdvice(err, name.at.File)
		}
		return nil, err
	}
	f.notes.add(level, "%s: skipping the missing %s %s.", name.at, what, shown)
	return nil, nil
}

func (f *file) search(ctx context.Context, name string, policy missingFiles) ([]location, error) {
	if spec.IsRemote(name) {
		path, err := f.run.Remote.Fetch(ctx, name)
		switch {
		case err == nil && exists(path):
			return []location{{path: path, remote: withoutCredentials(name)}}, nil
		case err == nil:
			return remoteMatches(name, path), nil
		case errors.Is(err, fs.ErrNotExist), isTrue(policy.Config.IgnoreMissingGitBranch) && missingBranch.MatchString(err.Error()):
			return nil, nil
		}
		return nil, err
	}
	paths, err := glob(f.dir, name)
	found := make([]location, len(paths))
	for i, path := range paths {
		found[i] = f.place.beside(f.dir, path)
	}
	return found, err
}

// remoteMatches lists the files that a pattern names within a fetched repository or archive. A bad pattern matches none.
func remoteMatches(source, pattern string) []location {
	// A plain question mark would begin the source's query.
	pattern = strings.NewReplacer("%3F", "?", "%3f", "?").Replace(pattern)
	dir := pattern
	for !isDir(dir) && dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
	}
	paths, _ := glob(dir, relative(dir, pattern))
	var found []location
	for _, path := range slices.DeleteFunc(paths, isDir) {
		found = append(found, location{remote: withoutCredentials(source)}.beside(dir, path))
	}
	return found
}

func (l location) read(files *textfile.Reader) (*textfile.Text, error) {
	text, err := files.Read(l.path)
	if err == nil && l.remote != "" {
		text.Name = shownSource(l.remote)
	}
	return text, err
}

func (l location) isTemplate() bool { return strings.HasSuffix(l.path, ".gotmpl") }

func (l location) isHCL() bool { return strings.EqualFold(filepath.Ext(l.path), ".hcl") }

// LocalChart returns the absolute path of a chart if its name means a local one, and otherwise "".
// A name such as charts/app does if it exists, so ask again after hooks that may make it.
func LocalChart(dir, name string) string {
	if strings.Contains(name, "://") || spec.IsRemote(name) {
		return ""
	}
	path := absolute(dir, name)
	if filepath.IsAbs(name) || strings.HasPrefix(name, ".") || !strings.Contains(name, "/") || exists(path) {
		return path
	}
	return ""
}

// FindPreparedCharts notices a chart such as build/app that only a hook has made local.
func FindPreparedCharts(releases []*spec.Release) {
	for _, release := range releases {
		if chart := &release.Chart; chart.Path == "" && !chart.ForceGoGetter {
			chart.Path = LocalChart(chart.Dir, chart.Name)
		}
	}
}
