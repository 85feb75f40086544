// Package plugin finds installed Helm plugins, and the commands that their manifests name.
// It only reads files: Helm 4's own reader is not public.
package plugin

import (
	"iter"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// Manifests yields the folder and the plugin.yaml of each plugin in a list of folders such as HELM_PLUGINS.
func Manifests(folders string) iter.Seq2[string, []byte] {
	return func(yield func(string, []byte) bool) {
		for _, folder := range filepath.SplitList(folders) {
			entries, _ := os.ReadDir(folder) // most users have no such folder
			for _, entry := range entries {
				dir := filepath.Join(folder, entry.Name())
				if text, err := os.ReadFile(filepath.Join(dir, "plugin.yaml")); err == nil && !yield(dir, text) {
					return
				}
			}
		}
	}
}

// Commands is a manifest's platformCommand.
type Commands []struct {
	OS      string   `json:"os"`
	Arch    string   `json:"arch"`
	Command string   `json:"command"`
	Args    []string `json:"args"`
}

// ForThisMachine returns a program and its arguments, or nothing.
// As Helm does, it prefers a match of system and architecture, then of the system, then the default.
func (commands Commands) ForThisMachine() []string {
	for _, wanted := range [][2]string{{runtime.GOOS, runtime.GOARCH}, {runtime.GOOS, ""}, {"", ""}} {
		for _, c := range commands {
			if strings.EqualFold(c.OS, wanted[0]) && strings.EqualFold(c.Arch, wanted[1]) {
				return append(strings.Fields(c.Command), c.Args...)
			}
		}
	}
	return nil
}
