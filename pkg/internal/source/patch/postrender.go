package patch

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"os/exec"
	"slices"
	"strings"
	"time"

	"sigs.k8s.io/kustomize/kyaml/kio"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"
)

// Program is a command that filters a stream of objects.
type Program struct {
	// Command is the program and its arguments. A relative path starts at Dir; a bare name is looked for on PATH.
	Command []string
	Dir     string
	// Env replaces this process's environment if it is not nil.
	Env []string
}

// Run passes a stream through the program.
func (p Program) Run(ctx context.Context, stream string) (string, error) {
	command := exec.CommandContext(ctx, p.Command[0], p.Command[1:]...)
	var stderr bytes.Buffer
	command.Dir = p.Dir
	command.Env = p.Env
	command.WaitDelay = time.Second
	command.Stdin = strings.NewReader(stream)
	command.Stderr = &stderr
	output, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("%w%s", err, strings.TrimRight("\n"+stderr.String(), "\n"))
	}
	return string(output), nil
}

// fileAnnotation is how Helm 4 tells a post-renderer which template an object came from.
const fileAnnotation = "postrenderer.helm.sh/postrender-filename"

// JoinForPostRenderer makes the stream that a post-renderer reads under Helm 4. Each file holds one document.
func JoinForPostRenderer(files []File) (string, error) {
	var all []*kyaml.RNode
	for _, file := range files {
		objects, err := parseObjects(file.Text)
		for _, object := range objects {
			err = errors.Join(err, object.PipeE(kyaml.SetAnnotation(fileAnnotation, file.Name)))
		}
		if err != nil {
			return "", fmt.Errorf("%s: %w", file.Name, err)
		}
		all = append(all, objects...)
	}
	return kio.StringAll(all)
}

// SplitPostRendered undoes JoinForPostRenderer, and gives each file's text by its name.
// An object that the post-renderer added gets the name that Helm 4 would give it.
func SplitPostRendered(stream string) (map[string]string, error) {
	objects, err := parseObjects(stream)
	if err != nil {
		return nil, err
	}
	byFile := map[string][]*kyaml.RNode{}
	for i, object := range objects {
		name := object.GetAnnotations()[fileAnnotation]
		if name == "" {
			name = fmt.Sprintf("generated-by-postrender-%d.yaml", i)
		} else if err := object.PipeE(kyaml.ClearAnnotation(fileAnnotation)); err != nil {
			return nil, err
		}
		byFile[name] = append(byFile[name], object)
	}
	files := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(byFile)) {
		if files[name], err = kio.StringAll(byFile[name]); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	return files, nil
}

// parseObjects gives each item of a List as an object. Each is then written by itself, so an alias to outside it is expanded.
func parseObjects(stream string) ([]*kyaml.RNode, error) {
	objects, err := kio.ParseAll(stream)
	if err != nil || !slices.ContainsFunc(objects, hasOuterAlias) {
		return objects, err
	}
	for _, object := range objects {
		if err := expandAliases(object); err != nil {
			return nil, err
		}
	}
	return objects, nil
}
