package render

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"helm.sh/helm/v3/pkg/action"
)

// LintOptions are those of `helm lint`.
type LintOptions struct {
	// Strict makes a warning a failure.
	Strict        bool
	WithSubcharts bool
}

// Lint returns what `helm lint` says of a chart with these values, and whether the chart passes.
func Lint(request Request, options LintOptions) (messages []string, passed bool, err error) {
	capabilities, err := offlineCapabilities(request.Options)
	if err != nil {
		return nil, false, err
	}
	// Helm lints only folders. This one holds the chart and its dependencies, and no values.
	scratch, err := os.MkdirTemp("", "helmright-lint-")
	if err != nil {
		return nil, false, err
	}
	defer os.RemoveAll(scratch)
	dir := filepath.Join(scratch, "chart")
	if err := request.Chart.Unpack(dir); err != nil {
		return nil, false, err
	}
	paths := []string{dir}
	if options.WithSubcharts {
		paths = append(paths, subchartPaths(dir)...)
	}
	linter := action.Lint{
		Strict: options.Strict, Namespace: request.ID.Namespace,
		SkipSchemaValidation: request.Options.SkipSchemaValidation, KubeVersion: &capabilities.KubeVersion,
	}
	result := linter.Run(paths, request.Inputs.Values)
	for _, message := range result.Messages {
		messages = append(messages, strings.ReplaceAll(message.Error(), dir, request.Chart.Name))
	}
	if len(messages) == 0 {
		for _, failure := range result.Errors {
			messages = append(messages, "[ERROR] "+failure.Error())
		}
	}
	return messages, len(result.Errors) == 0, nil
}

func subchartPaths(dir string) []string {
	var paths []string
	// A chart without subcharts has no such folder, which is the only error to expect here.
	_ = filepath.WalkDir(filepath.Join(dir, "charts"), func(path string, _ fs.DirEntry, err error) error {
		if filepath.Base(path) == "Chart.yaml" {
			paths = append(paths, filepath.Dir(path))
		} else if strings.HasSuffix(path, ".tgz") {
			paths = append(paths, path)
		}
		return err
	})
	return paths
}
