package patch

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"
	"sigs.k8s.io/yaml"

	"github.com/helmright/helmright/pkg/internal/spec"
)

// sourceAnnotation carries a file's name through a build. Kustomize keeps annotations
// with this prefix even when a JSON patch replaces all the others.
const sourceAnnotation = "internal.config.kubernetes.io/helmright-source"

// File is a stream of objects and the name of the template that made them.
type File struct {
	Name string
	Text string
}

// step is one patch or transformer.
type step struct {
	origin      string
	patch       types.Patch
	transformer string
}

// Apply applies forceNamespace, then the JSON patches, the strategic merge patches and the transformers.
// Each object that is left comes back under the name of its file.
func Apply(files []File, p spec.Patches) ([]File, error) {
	var patched []File
	for _, file := range files {
		text, err := DefaultNamespace(file.Text, p.ForceNamespace)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file.Name, err)
		}
		patched = append(patched, File{Name: file.Name, Text: text})
	}
	steps, err := readSteps(p)
	if err != nil || len(steps) == 0 {
		return patched, err
	}
	resources, err := labelWithSource(patched)
	if err != nil {
		return nil, err
	}
	objects, err := runSteps(resources, steps)
	if err != nil {
		return nil, findFailingStep(resources, steps, err)
	}
	if err := checkTargets(resources, steps, objects); err != nil {
		return nil, err
	}
	return splitBySource(objects)
}

func readSteps(p spec.Patches) ([]step, error) {
	var steps []step
	for _, kind := range []struct {
		key       string
		documents []spec.Document
		read      func(text string) (step, error)
	}{
		{"jsonPatches", p.JSON, func(text string) (step, error) { return readJSONPatch(text, p.Dir) }},
		{"strategicMergePatches", p.StrategicMerge, readMergePatch},
		{"transformers", p.Transformers, func(text string) (step, error) { return step{transformer: text}, nil }},
	} {
		for _, document := range kind.documents {
			origin := fmt.Sprintf("%s: %s", document.Source, kind.key)
			read, err := readDocument(document.YAML, origin, kind.read)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", origin, err)
			}
			steps = append(steps, read...)
		}
	}
	return steps, nil
}

func readDocument(stream, origin string, read func(string) (step, error)) ([]step, error) {
	documents, err := parseDocuments(stream)
	if err != nil {
		return nil, err
	}
	steps := make([]step, len(documents))
	for i, document := range documents {
		text, err := encodeDocuments(document)
		if err == nil {
			steps[i], err = read(text)
		}
		if err != nil {
			return nil, err
		}
		steps[i].origin = origin
	}
	return steps, nil
}

func readMergePatch(text string) (step, error) {
	// Kustomize would answer with the whole patch, which may hold secrets.
	if object, err := kyaml.Parse(text); err != nil || object.GetKind() == "" || object.GetName() == "" {
		return step{}, errors.New("it needs the apiVersion, kind and metadata.name of the object to change")
	}
	return step{patch: types.Patch{Patch: text}}, nil
}

func readJSONPatch(text, dir string) (step, error) {
	var entry struct {
		Target *types.Selector `json:"target"`
		Patch  json.RawMessage `json:"patch"`
		Path   string          `json:"path"`
	}
	if err := yaml.UnmarshalStrict([]byte(text), &entry); err != nil {
		return step{}, err
	}
	if entry.Target == nil || (entry.Path == "") == (entry.Patch == nil) {
		return step{}, errors.New("an entry needs a target, and either patch or path")
	}
	operations := string(entry.Patch)
	if entry.Path != "" {
		if !filepath.IsAbs(entry.Path) {
			entry.Path = filepath.Join(dir, entry.Path)
		}
		content, err := os.ReadFile(entry.Path)
		if err != nil {
			return step{}, err
		}
		operations = string(content)
	} else if entry.Patch[0] == '"' {
		if err := json.Unmarshal(entry.Patch, &operations); err != nil {
			return step{}, err
		}
	}
	return step{patch: types.Patch{Target: entry.Target, Patch: operations}}, nil
}

func labelWithSource(files []File) (string, error) {
	var all []*kyaml.RNode
	for _, file := range files {
		documents, err := parseDocuments(file.Text)
		for _, document := range documents {
			err = errors.Join(err, document.PipeE(kyaml.SetAnnotation(sourceAnnotation, file.Name)))
		}
		if err != nil {
			return "", fmt.Errorf("%s: %w", file.Name, err)
		}
		all = append(all, documents...)
	}
	return encodeDocuments(all...)
}

func runSteps(resources string, steps []step) (resmap.ResMap, error) {
	memory := filesys.MakeFsInMemory()
	kustomization := types.Kustomization{Resources: []string{"chart.yaml"}}
	err := memory.WriteFile("chart.yaml", []byte(resources))
	for i, s := range steps {
		// By file and not inline, as kustomize quotes an inline patch in its errors.
		name := strconv.Itoa(i) + ".yaml"
		err = errors.Join(err, memory.WriteFile(name, []byte(s.transformer+s.patch.Patch)))
		if s.transformer != "" {
			kustomization.Transformers = append(kustomization.Transformers, name)
		} else {
			kustomization.Patches = append(kustomization.Patches, types.Patch{Target: s.patch.Target, Path: name})
		}
	}
	text, marshalErr := yaml.Marshal(kustomization)
	if err = errors.Join(err, marshalErr, memory.WriteFile("kustomization.yaml", text)); err != nil {
		return nil, err
	}
	return run(memory, ".")
}

// findFailingStep finds the first step that fails, since kustomize does not say where a patch came from.
func findFailingStep(resources string, steps []step, failure error) error {
	for count := range len(steps) + 1 {
		_, err := runSteps(resources, steps[:count])
		if err != nil && count == 0 {
			return fmt.Errorf("the chart's objects cannot be patched: %w", err)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", steps[count-1].origin, err)
		}
	}
	return failure
}

func splitBySource(objects resmap.ResMap) ([]File, error) {
	var files []File
	for _, object := range objects.Resources() {
		name := object.GetAnnotations()[sourceAnnotation]
		if err := errors.Join(object.PipeE(kyaml.ClearAnnotation(sourceAnnotation)), kyaml.ClearEmptyAnnotations(&object.RNode)); err != nil {
			return nil, err
		}
		text, err := object.AsYAML()
		if err != nil {
			return nil, err
		}
		files = append(files, File{Name: name, Text: string(text)})
	}
	return files, nil
}
