package diff

import (
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/helmright/helmright/pkg/internal/kube/manifest"
)

// Paths returns the fields in which two objects differ, in the syntax of drift rules:
// spec.containers[0].image, or metadata.annotations["example.com/key"].
func Paths(before, after manifest.Object) []string {
	return appendPaths(nil, "", before.Body, after.Body)
}

func appendPaths(paths []string, path string, before, after any) []string {
	switch old := before.(type) {
	case map[string]any:
		if wanted, ok := after.(map[string]any); ok {
			return appendKeyPaths(paths, path, old, wanted)
		}
	case []any:
		if wanted, ok := after.([]any); ok && len(old) == len(wanted) {
			for i := range old {
				paths = appendPaths(paths, path+"["+strconv.Itoa(i)+"]", old[i], wanted[i])
			}
			return paths
		}
	}
	if reflect.DeepEqual(before, after) {
		return paths
	}
	return append(paths, path)
}

func appendKeyPaths(paths []string, path string, before, after map[string]any) []string {
	for _, key := range keysOfBoth(before, after) {
		old, was := before[key]
		wanted, is := after[key]
		if was == is {
			paths = appendPaths(paths, childPath(path, key), old, wanted)
		} else {
			paths = append(paths, childPath(path, key))
		}
	}
	return paths
}

func keysOfBoth(before, after map[string]any) []string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
	slices.Sort(keys)
	return slices.Compact(keys)
}

var bareKey = regexp.MustCompile(`^[\w/-]+$`)

func childPath(path, key string) string {
	if !bareKey.MatchString(key) {
		return path + "[" + strconv.Quote(key) + "]"
	}
	return strings.TrimPrefix(path+"."+key, ".")
}
