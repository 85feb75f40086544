package inspect

import (
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
)

// newProject holds the files that Create writes. Both helmright and helmfile can read them.
var newProject = []struct{ path, content string }{
	{"helmfile.yaml", `# Choose an environment with -e. Its values are .Values in .gotmpl files.
environments:
  default:
    values: [environments/default.yaml]
---
helmDefaults:
  wait: true

# repositories:
#   - name: example
#     url: https://charts.example.com

releases:
# - name: web
#   namespace: web
#   chart: example/web
#   version: 1.0.0
#   values: [values/web.yaml.gotmpl]
`},
	{"environments/default.yaml", `# The values of the default environment, such as:
# domain: example.com
`},
	{"values/.gitkeep", ""},
}

// Create writes a new project into dir. Unless overwrite is set, it writes nothing if one of the files exists.
func Create(dir string, overwrite bool, log *slog.Logger) error {
	var existing []string
	for _, file := range newProject {
		path := filepath.Join(dir, file.path)
		if _, err := os.Lstat(path); err == nil && !overwrite {
			existing = append(existing, path)
		}
	}
	if len(existing) > 0 {
		return fmt.Errorf("nothing was written, because it would overwrite %s; choose another folder, or give --force",
			strings.Join(existing, ", "))
	}
	for _, file := range newProject {
		path := filepath.Join(dir, file.path)
		if err := writeOutputFile(path, []byte(file.content), 0o644); err != nil {
			return err
		}
		log.Info("wrote " + path)
	}
	return nil
}
