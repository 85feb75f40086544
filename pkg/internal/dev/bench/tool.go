package main

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
)

// tool is a program under measurement.
type tool struct {
	name, path string
	env        []string
	// apply is its fastest command line once the repositories are known, and firstApply the one that fetches them.
	apply, firstApply []string
	destroy, template []string
	// repeat is how often a short run is made.
	repeat int
	isHelm bool
}

// findTools locates the tools and prints their versions.
func (b *bench) findTools(ctx context.Context) error {
	path, err := filepath.Abs(b.helmrightPath)
	if err != nil {
		return err
	}
	b.helmright = tool{
		name: "helmright", path: path, repeat: b.repeat,
		apply: []string{"apply"}, firstApply: []string{"apply"}, destroy: []string{"destroy"}, template: []string{"template"},
	}
	b.tools = []tool{b.helmright}
	if err := printVersion(ctx, "", path, "version"); err != nil || b.skipHelmfile {
		return err
	}

	if path, err = exec.LookPath("helmfile"); err != nil {
		fmt.Println("There is no helmfile on PATH, so helmright is measured alone.")
		return nil
	}
	// Runs get a home of their own, where Helm would not find the diff plugin.
	plugins, err := exec.CommandContext(ctx, "helm", "env", "HELM_PLUGINS").Output()
	if err != nil {
		return fmt.Errorf("helmfile needs helm and its diff plugin; install them or pass -skip-helmfile: %w", err)
	}
	b.tools = append(b.tools, tool{
		name: "helmfile", path: path, repeat: b.helmfileRepeat,
		env:        []string{"HELM_PLUGINS=" + strings.TrimSpace(string(plugins)), "HELMFILE_UPGRADE_NOTICE_DISABLED=1"},
		apply:      []string{"apply", "--concurrency", "4", "--skip-deps"},
		firstApply: []string{"apply", "--concurrency", "4"},
		destroy:    []string{"destroy", "--skip-deps"},
		template:   []string{"template", "--concurrency", "4", "--skip-deps"},
	})
	if err := printVersion(ctx, "", path, "--version"); err != nil {
		return err
	}
	return printVersion(ctx, "with helm ", "helm", "version", "--short")
}

func printVersion(ctx context.Context, prefix, program string, args ...string) error {
	version, err := exec.CommandContext(ctx, program, args...).Output()
	if err != nil {
		return fmt.Errorf("asking %s for its version: %w", program, err)
	}
	fmt.Println(prefix + strings.TrimSpace(string(version)))
	return nil
}
