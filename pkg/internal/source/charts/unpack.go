package charts

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Unpack writes the chart's files into dir. It replaces nothing: dir must be empty, absent, or hold this very chart.
func (c *Chart) Unpack(dir string) error {
	if entries, err := os.ReadDir(dir); len(entries) > 0 {
		if c.isUnpackedIn(dir) {
			return nil
		}
		return fmt.Errorf("%s holds other files than those of %s %s; remove it first", dir, c.Name, c.Version)
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	for _, file := range c.Files {
		if err := errors.Join(root.MkdirAll(filepath.Dir(file.Name), 0o755), root.WriteFile(file.Name, file.Data, 0o644)); err != nil {
			return err
		}
	}
	return nil
}

func (c *Chart) isUnpackedIn(dir string) bool {
	wanted := map[string][]byte{}
	for _, file := range c.Files {
		wanted[file.Name] = file.Data
	}
	tree := os.DirFS(dir)
	err := fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(tree, name)
		if want, ok := wanted[name]; !ok || !bytes.Equal(data, want) {
			return fs.ErrExist
		}
		delete(wanted, name)
		return err
	})
	return err == nil && len(wanted) == 0
}
