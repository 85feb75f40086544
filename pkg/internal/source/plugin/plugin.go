// Package plugin reads the plugin.yaml of installed Helm plugins. Helm 3's own reader refuses Helm 4's form
// and prints warnings to standard output, and Helm 4's reader is not public.
package plugin

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"
)

// Manifest is a plugin.yaml of Helm 3 or of Helm 4.
type Manifest struct {
	// Dir is the folder that the plugin is installed in.
	Dir  string `json:"-"`
	Name string `json:"name"`

	// These fields are Helm 3's.
	Command         string   `json:"command"`
	PlatformCommand Commands `json:"platformCommand"`
	Downloaders     []struct {
		Command   string   `json:"command"`
		Protocols []string `json:"protocols"`
	} `json:"downloaders"`

	// These fields are Helm 4's.
	Type    string `json:"type"`
	Runtime string `json:"runtime"`
	Config  struct {
		Protocols []string `json:"protocols"`
	} `json:"config"`
	RuntimeConfig struct {
		PlatformCommand  Commands `json:"platformCommand"`
		ProtocolCommands []struct {
			Protocols       []string `json:"protocols"`
			PlatformCommand Commands `json:"platformCommand"`
		} `json:"protocolCommands"`
	} `json:"runtimeConfig"`
}

// Installed returns the plugins in a list of folders such as HELM_PLUGINS.
// The error names those that cannot be parsed; the others are returned all the same.
func Installed(folders string) ([]Manifest, error) {
	var manifests []Manifest
	var errs []error
	for _, folder := range filepath.SplitList(folders) {
		entries, _ := os.ReadDir(folder) // most users have no such folder
		for _, entry := range entries {
			manifest := Manifest{Dir: filepath.Join(folder, entry.Name())}
			text, err := os.ReadFile(filepath.Join(manifest.Dir, "plugin.yaml"))
			if err != nil {
				continue // not a plugin
			}
			if err := yaml.Unmarshal(text, &manifest); err != nil {
				errs = append(errs, fmt.Errorf("the plugin in %s cannot be read: %w", manifest.Dir, err))
				continue
			}
			manifests = append(manifests, manifest)
		}
	}
	return manifests, errors.Join(errs...)
}

// MainCommand returns the plugin's program for this machine and its arguments, or nothing.
func (m Manifest) MainCommand() []string {
	return slices.Concat(m.RuntimeConfig.PlatformCommand, m.PlatformCommand, Commands{{Command: m.Command}}).ForThisMachine()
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
