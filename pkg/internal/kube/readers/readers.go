// Package readers says which keys of ConfigMaps and Secrets a workload's pods read once, when they start. It talks to no cluster.
package readers

import (
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmright/helmright/pkg/internal/kube/manifest"
)

// IsSource reports whether the key is that of a ConfigMap or a Secret.
func IsSource(key manifest.Key) bool {
	return key.Group == "" && (key.Kind == "ConfigMap" || key.Kind == "Secret")
}

// Entries gives the keys of a ConfigMap or a Secret, with their values as a pod gets them.
func Entries(body map[string]any) map[string]string {
	entries := map[string]string{}
	for _, field := range []string{"data", "binaryData", "stringData"} {
		encoded := field == "binaryData" || field == "data" && body["kind"] == "Secret"
		for key, value := range mapping(body, field) {
			text, _ := value.(string)
			if decoded, err := base64.StdEncoding.DecodeString(text); encoded && err == nil {
				text = string(decoded)
			}
			if value != nil {
				entries[key] = text
			}
		}
	}
	return entries
}

// Differing lists the keys that only one side has, or whose values differ.
func Differing(before, after map[string]string) []string {
	either := map[string]string{}
	maps.Copy(either, before)
	maps.Copy(either, after)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(either)), func(key string) bool {
		old, was := before[key]
		now, is := after[key]
		return was == is && old == now
	})
}

// ReadAtStart picks the keys of a source that the workload's pods get through env, envFrom or a subPath.
// Kubernetes refreshes none of those in a running pod.
func ReadAtStart(workload manifest.Object, source manifest.Key, keys []string) []string {
	if workload.Namespace != source.Namespace {
		return nil
	}
	pod := mapping(workload.Body, "spec", "template", "spec")
	containers := slices.Concat(items(pod, "initContainers"), items(pod, "containers"))
	return slices.DeleteFunc(slices.Clone(keys), func(key string) bool {
		entry := entry{source, key}
		return !slices.ContainsFunc(containers, func(container map[string]any) bool {
			return entry.isInEnvironment(container) || entry.isInSubPath(container, items(pod, "volumes"))
		})
	})
}

// entry is one key of a ConfigMap or a Secret.
type entry struct {
	source manifest.Key
	key    string
}

// field is how a pod's spec refers to the source's kind: configMap or secret.
func (e entry) field() string { return strings.ToLower(e.source.Kind[:1]) + e.source.Kind[1:] }

func (e entry) isInEnvironment(container map[string]any) bool {
	takesAll := func(from map[string]any) bool { return text(from, e.field()+"Ref", "name") == e.source.Name }
	takesKey := func(variable map[string]any) bool {
		reference := mapping(variable, "valueFrom", e.field()+"KeyRef")
		return text(reference, "name") == e.source.Name && text(reference, "key") == e.key
	}
	return slices.ContainsFunc(items(container, "envFrom"), takesAll) || slices.ContainsFunc(items(container, "env"), takesKey)
}

func (e entry) isInSubPath(container map[string]any, volumes []map[string]any) bool {
	return slices.ContainsFunc(items(container, "volumeMounts"), func(mount map[string]any) bool {
		at := slices.IndexFunc(volumes, func(volume map[string]any) bool { return text(volume, "name") == text(mount, "name") })
		if at < 0 {
			return false
		}
		return slices.ContainsFunc(e.filesIn(volumes[at]), func(file string) bool {
			subPath := strings.TrimSuffix(text(mount, "subPath"), "/")
			// An expression may name any file.
			return text(mount, "subPathExpr") != "" || subPath != "" && strings.HasPrefix(file+"/", subPath+"/")
		})
	})
}

// filesIn lists the paths at which a volume has the entry.
func (e entry) filesIn(volume map[string]any) []string {
	var files []string
	for _, holder := range append(items(mapping(volume, "projected"), "sources"), volume) {
		reference := mapping(holder, e.field())
		if text(reference, "name") != e.source.Name && text(reference, "secretName") != e.source.Name {
			continue
		}
		picked := items(reference, "items")
		if len(picked) == 0 {
			files = append(files, e.key)
		}
		for _, item := range picked {
			if text(item, "key") == e.key {
				files = append(files, text(item, "path"))
			}
		}
	}
	return files
}

func mapping(body map[string]any, path ...string) map[string]any {
	value, _, _ := unstructured.NestedFieldNoCopy(body, path...)
	fields, _ := value.(map[string]any)
	return fields
}

func text(body map[string]any, path ...string) string {
	value, _, _ := unstructured.NestedFieldNoCopy(body, path...)
	if value == nil {
		return ""
	}
	return fmt.Sprint(value)
}

func items(body map[string]any, field string) []map[string]any {
	list, _ := body[field].([]any)
	var mappings []map[string]any
	for _, item := range list {
		if fields, ok := item.(map[string]any); ok {
			mappings = append(mappings, fields)
		}
	}
	return mappings
}
