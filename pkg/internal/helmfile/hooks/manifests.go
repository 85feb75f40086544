package hooks

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/helmright/helmright/pkg/internal/helmfile/textfile"
	"github.com/helmright/helmright/pkg/internal/source/patch"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// readManifests reads what `kubectl apply` would: a file, a folder, a URL or a kustomization.
func readManifests(ctx context.Context, command spec.Command) (string, error) {
	path := command.ApplyFilename + command.ApplyKustomize
	remote := strings.Contains(path, "://")
	if !remote && !filepath.IsAbs(path) {
		path = filepath.Join(command.Dir, path)
	}
	switch {
	case command.ApplyKustomize != "":
		return patch.Kustomize(path)
	case remote:
		return download(ctx, path)
	}
	var documents []string
	for _, file := range manifestFiles(path) {
		text, err := new(textfile.Reader).Read(file)
		if err != nil {
			return "", err
		}
		documents = append(documents, text.Body)
	}
	if len(documents) == 0 {
		return "", fmt.Errorf("%s holds no .yaml, .yml or .json file", path)
	}
	return strings.Join(documents, "\n---\n"), nil
}

func manifestFiles(path string) []string {
	entries, err := os.ReadDir(path)
	if err != nil {
		return []string{path}
	}
	var files []string
	for _, entry := range entries {
		if !entry.IsDir() && slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(entry.Name())) {
			files = append(files, filepath.Join(path, entry.Name()))
		}
	}
	return files
}

func download(ctx context.Context, url string) (string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return "", err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return "", fmt.Errorf("%s answered %s", request.URL.Redacted(), response.Status)
	}
	text, err := textfile.ReadStream(request.URL.Redacted(), response.Body)
	if err != nil {
		return "", err
	}
	return text.Body, nil
}
