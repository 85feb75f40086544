package render

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"helm.sh/helm/v3/pkg/chartutil"
)

// LintOptions are those of `helm lint`.
type LintOptions struct {
	// Strict makes a warning a failure.
	Strict        bool
	WithSubcharts bool
}

// finding is one message of Helm's linter.
type finding struct {
	text               string
	isWarning, isError bool
}

func (o LintOptions) pass(findings []finding) bool {
	return !slices.ContainsFunc(findings, func(f finding) bool { return f.isError || o.Strict && f.isWarning })
}

// Lint returns what `helm lint` says of a chart with these values, and whether the chart passes.
func Lint(ctx context.Context, request Request, options LintOptions) (messages []string, passed bool, err error) {
	helm := libraryFor(request.Options)
	job, err := request.prepare(helm)
	if err != nil {
		return []string{"[ERROR] " + err.Error()}, false, nil
	}
	// Helm lints only folders. This one holds the chart and its dependencies, and no values.
	scratch, err := os.MkdirTemp("", "helmright-lint-")
	if err != nil {
		return nil, false, err
	}
	defer os.RemoveAll(scratch)
	dirs := []string{filepath.Join(scratch, "chart")}
	if err := request.Chart.Unpack(dirs[0]); err != nil {
		return nil, false, err
	}
	if options.WithSubcharts {
		subcharts, err := subchartFolders(dirs[0], scratch)
		if err != nil {
			return nil, false, err
		}
		dirs = append(dirs, subcharts...)
	}
	findings, err := withinNestingLimit(ctx, job, func() (findings []finding, _ error) {
		for _, dir := range dirs {
			findings = append(findings, helm.lint(dir, job)...)
		}
		return findings, nil
	})
	if err != nil {
		return nil, false, err
	}
	for _, found := range findings {
		messages = append(messages, strings.ReplaceAll(found.text, dirs[0], request.Chart.Name))
	}
	passed = options.pass(findings)
	if !passed {
		var noSlot cpuSlot
		if _, failure := request.execute(ctx, helm, &noSlot); failure != nil && request.needsHelm4(ctx, failure, &noSlot) {
			messages = append(messages, "[INFO] "+helm4Advice)
		}
	}
	return messages, passed, nil
}

// subchartFolders lists the charts within the one in dir. It unpacks archives into scratch.
func subchartFolders(dir, scratch string) (folders []string, err error) {
	err = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		switch {
		case err != nil || !strings.HasPrefix(path, filepath.Join(dir, "charts")+string(filepath.Separator)):
			return err
		case filepath.Base(path) == "Chart.yaml":
			folders = append(folders, filepath.Dir(path))
		case strings.HasSuffix(path, ".tgz"):
			unpacked := filepath.Join(scratch, strconv.Itoa(len(folders)))
			if err := chartutil.ExpandFile(unpacked, path); err != nil {
				return err
			}
			entries, err := os.ReadDir(unpacked)
			for _, entry := range entries {
				folders = append(folders, filepath.Join(unpacked, entry.Name()))
			}
			return err
		}
		return nil
	})
	return folders, err
}
