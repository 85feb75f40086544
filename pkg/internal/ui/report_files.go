package ui

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/helmright/helmright/pkg/report"
)

// CheckWritable finds out whether a file can be written. It leaves the file as it was, or absent.
func CheckWritable(path string) error {
	_, err := os.Lstat(path)
	isNew := errors.Is(err, os.ErrNotExist)
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o600)
	if errors.Is(err, os.ErrNotExist) {
		return fmt.Errorf("the folder %s does not exist; create it first", filepath.Dir(path))
	} else if err != nil {
		return err
	}
	if err := file.Close(); err != nil || !isNew {
		return err
	}
	return os.Remove(path)
}

// WriteReportFile writes the masked report in the form that the path's ending names.
func (c *Console) WriteReportFile(r report.Report, path string) error {
	form, err := FormOfFile(path)
	if err != nil {
		return err
	}
	text, err := Document(r, form, c.masker)
	if err != nil {
		return err
	}
	return c.writeFile(path, text)
}

func (c *Console) writeFile(path, text string) error {
	mode := os.FileMode(0o644)
	if c.masker.Revealed() {
		mode = 0o600
	}
	return os.WriteFile(path, []byte(text), mode)
}
