// Package patch changes rendered objects without changing their chart, with kustomize in process.
package patch

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/kustomize/kyaml/openapi"
	"sigs.k8s.io/yaml"
)

// Overlay is what a release's values and namespace may change in a kustomization.
type Overlay struct {
	Namespace  string        `json:"namespace,omitempty"`
	NamePrefix string        `json:"namePrefix,omitempty"`
	NameSuffix string        `json:"nameSuffix,omitempty"`
	Images     []types.Image `json:"images,omitempty"`
}

// KustomizationFile returns the name of dir's kustomization, or "" if it has none.
// Flux's Kustomization object, which is often saved under such a name, is none.
func KustomizationFile(dir string) string {
	for _, name := range []string{"kustomization.yaml", "kustomization.yml"} {
		text, err := os.ReadFile(filepath.Join(dir, name))
		if errors.Is(err, os.ErrNotExist) {
			continue
		}
		// Kustomize will say what is wrong with a file that cannot be read.
		var meta types.TypeMeta
		if yaml.Unmarshal(text, &meta) != nil || !strings.Contains(meta.APIVersion, ".toolkit.fluxcd.io/") {
			return name
		}
	}
	return ""
}

// Kustomize builds the kustomization in dir.
func Kustomize(dir string) (string, error) { return Overlay{}.Build(dir) }

// Build builds the kustomization in dir with the overlay on top.
func (o Overlay) Build(dir string) (string, error) {
	text, err := o.build(dir)
	if err != nil {
		return "", fmt.Errorf("kustomization %s: %w", dir, err)
	}
	return string(text), nil
}

func (o Overlay) build(dir string) ([]byte, error) {
	disk := filesys.MakeFsOnDisk()
	base, err := filesys.ConfirmDir(disk, dir)
	if err != nil {
		return nil, err
	}
	kustomization, err := yaml.Marshal(types.Kustomization{
		Resources: []string{"../" + filepath.Base(base.String())},
		Namespace: o.Namespace, NamePrefix: o.NamePrefix, NameSuffix: o.NameSuffix, Images: o.Images,
	})
	if err != nil {
		return nil, err
	}
	files := overlayFS{FileSystem: disk, dir: base.Join("../.helmright-overlay"), kustomization: kustomization}
	objects, err := run(files, files.dir)
	if err != nil {
		return nil, err
	}
	return objects.AsYaml()
}

// overlayFS is the disk plus one folder that holds a kustomization file and exists only in memory.
type overlayFS struct {
	filesys.FileSystem
	dir           string
	kustomization []byte
}

func (o overlayFS) CleanedAbs(path string) (filesys.ConfirmedDir, string, error) {
	if path == o.dir {
		return filesys.ConfirmedDir(path), "", nil
	}
	return o.FileSystem.CleanedAbs(path)
}

func (o overlayFS) ReadFile(path string) ([]byte, error) {
	if path == filepath.Join(o.dir, konfig.DefaultKustomizationFileName()) {
		return o.kustomization, nil
	}
	return o.FileSystem.ReadFile(path)
}

// building lets one build run at a time, since kustomize keeps its OpenAPI schema in a global.
var building sync.Mutex

func run(files filesys.FileSystem, dir string) (objects resmap.ResMap, err error) {
	building.Lock()
	defer building.Unlock()
	schema := openapi.GetSchemaVersion()
	defer func() {
		if openapi.GetSchemaVersion() != schema {
			openapi.ResetOpenAPI()
		}
		// Some malformed patches make kustomize panic.
		if cause := recover(); cause != nil {
			err = fmt.Errorf("kustomize cannot handle this input: %v", cause)
		}
	}()
	options := krusty.MakeDefaultOptions()
	options.LoadRestrictions = types.LoadRestrictionsNone
	options.PluginConfig.HelmConfig = types.HelmConfig{Enabled: true, Command: "helm"}
	return krusty.MakeKustomizer(options).Run(files, dir)
}
