// Package generate writes a new release file, with the values files and charts that it names.
// It touches only the folder that it is given, and overwrites nothing.
package generate

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// FileName is the name of the release file.
const FileName = "helmfile.yaml"

// Project is a release file, and the files beside it.
type Project struct {
	Defaults     Defaults     `yaml:"helmDefaults,omitempty"`
	Repositories []Repository `yaml:"repositories,omitempty"`
	Releases     []Release    `yaml:"releases"`

	// Private is set if the release file itself holds a secret.
	Private bool   `yaml:"-"`
	Files   []File `yaml:"-"`
}

// Defaults is the helmDefaults block.
type Defaults struct {
	KubeContext string `yaml:"kubeContext,omitempty"`
}

// Repository is an entry of repositories.
type Repository struct {
	Name      string `yaml:"name"`
	URL       string `yaml:"url"`
	OCI       bool   `yaml:"oci,omitempty"`
	PlainHTTP bool   `yaml:"plainHttp,omitempty"`
}

// Release is an entry of releases.
type Release struct {
	Name      string   `yaml:"name"`
	Namespace string   `yaml:"namespace"`
	Chart     string   `yaml:"chart"`
	Version   string   `yaml:"version,omitempty"`
	Values    []string `yaml:"values,omitempty"`
	Set       []Set    `yaml:"set,omitempty"`
}

// Set gives a value as an integer, where a values file would give a floating-point number.
type Set struct {
	// Name is a path in the syntax of Helm's --set.
	Name  string `yaml:"name"`
	Value int64  `yaml:"value"`
}

// File is named by its slash path from the release file's folder.
type File struct {
	Path string
	Data []byte
	// Private keeps the file from other users.
	Private bool
}

// CheckFolder fails unless dir is missing, or empty but for hidden entries such as .git.
func CheckFolder(dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if at := slices.IndexFunc(entries, func(entry fs.DirEntry) bool { return !strings.HasPrefix(entry.Name(), ".") }); at >= 0 {
		return fmt.Errorf("the folder %s is not empty (it has %s), and nothing is ever overwritten; name a new or empty one",
			dir, entries[at].Name())
	}
	return nil
}

// Write creates the project in dir. After an error, none of its files is left.
func (p Project) Write(dir string) (err error) {
	var text bytes.Buffer
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	if err := errors.Join(encoder.Encode(p), encoder.Close(), CheckFolder(dir)); err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	// A chart's file names come from the cluster, and the root keeps them inside the folder.
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	// The release file comes last, so that a folder which has it is whole.
	files := append(slices.Clip(p.Files), File{Path: FileName, Data: text.Bytes(), Private: p.Private})
	for i, file := range files {
		if err := file.create(root); err != nil {
			for _, written := range files[:i] {
				written.remove(root)
			}
			return err
		}
	}
	return nil
}

func (f File) create(root *os.Root) error {
	path := filepath.FromSlash(f.Path)
	mode := fs.FileMode(0o644)
	if f.Private {
		mode = 0o600
	}
	if err := root.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	file, err := root.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = file.Write(f.Data)
	if err = errors.Join(err, file.Close()); err != nil {
		f.remove(root)
	}
	return err
}

// remove deletes the file, and the folders that this leaves empty.
func (f File) remove(root *os.Root) {
	for path := filepath.FromSlash(f.Path); path != "." && root.Remove(path) == nil; {
		path = filepath.Dir(path)
	}
}
