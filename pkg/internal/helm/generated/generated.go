// Package generated finds the passwords that a chart makes anew at each render, and puts those that are in use in their place.
// It does no I/O.
package generated

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"maps"
	"slices"

	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// fixedRun is the number of equal characters in a row from which two values are not wholly random. bcrypt's "$2a$10$" has as many.
const fixedRun = 7

// Place is a key of a Secret.
type Place struct {
	Secret manifest.Key
	Key    string
}

// Password is a wholly random value of a Secret.
type Password struct {
	// places lists the keys that hold just this value.
	places []Place
	// ours and theirs are its values in two renders, and kept is the one in use.
	ours, theirs, kept string
}

// Passwords are those of one render.
type Passwords []Password

// IsSecret reports whether the object is one of Kubernetes' own Secrets.
func IsSecret(object manifest.Object) bool {
	return object.Kind == "Secret" && object.APIVersion == "v1"
}

// Value returns what a Secret has under a key. As on the server, stringData wins. body may be nil.
func Value(body map[string]any, key string) (string, bool) {
	plain, _ := body["stringData"].(map[string]any)
	if text, found := plain[key].(string); found {
		return text, text != ""
	}
	data, _ := body["data"].(map[string]any)
	encoded, _ := data[key].(string)
	decoded, err := base64.StdEncoding.DecodeString(encoded)
	return string(decoded), err == nil && len(decoded) > 0
}

// Find compares two renders, whose objects pair up by position. It returns nothing if the Secrets have other random content
// than passwords and copies of them: a certificate or a salted hash may belong with a password, and cannot be made again from it.
func Find(ours, theirs []manifest.Object) Passwords {
	var differing Passwords
	for i, object := range ours {
		if IsSecret(object) {
			differing = append(differing, differingKeys(object, theirs[i])...)
		}
	}
	// A value is shorter than any that holds a copy of it.
	slices.SortStableFunc(differing, func(a, b Password) int { return cmp.Compare(len(a.ours), len(b.ours)) })
	var found Passwords
	for _, candidate := range differing {
		same := slices.IndexFunc(found, func(p Password) bool { return p.ours == candidate.ours && p.theirs == candidate.theirs })
		switch {
		case same >= 0:
			found[same].places = append(found[same].places, candidate.places...)
		case found.explain(candidate.ours, candidate.theirs):
		case whollyRandom(candidate.ours, candidate.theirs):
			found = append(found, candidate)
		default:
			return nil
		}
	}
	return found
}

func differingKeys(secret, other manifest.Object) (differing Passwords) {
	keys := map[string]any{}
	for _, field := range []string{"data", "stringData"} {
		entries, _ := secret.Body[field].(map[string]any)
		maps.Copy(keys, entries)
	}
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		ours, _ := Value(secret.Body, key)
		theirs, _ := Value(other.Body, key)
		if ours != theirs {
			differing = append(differing, Password{places: []Place{{secret.Key(), key}}, ours: ours, theirs: theirs})
		}
	}
	return differing
}

// whollyRandom reports whether two values have no more in common than chance, or the dashes of a UUID, would give.
func whollyRandom(a, b string) bool {
	if a == "" || b == "" {
		return false
	}
	size := min(len(a), len(b))
	return !shareRun(a[:size], b[:size]) && !shareRun(a[len(a)-size:], b[len(b)-size:])
}

func shareRun(a, b string) bool {
	run := 0
	for i := range len(a) {
		run++
		if a[i] != b[i] {
			run = 0
		}
		if run == fixedRun {
			return true
		}
	}
	return false
}

// KeptFrom gives each password the value that inUse has for one of its places. One that has none stays as it was rendered.
// The result is empty if none has a value.
func (all Passwords) KeptFrom(inUse func(Place) (string, bool)) Passwords {
	all = slices.Clone(all)
	anyKept := false
	for i, password := range all {
		all[i].kept = ""
		for _, place := range password.places {
			if value, found := inUse(place); found {
				all[i].kept = value
				anyKept = true
				break
			}
		}
	}
	if !anyKept {
		return nil
	}
	return all
}

// Swapped returns the passwords as the other render has them.
func (all Passwords) Swapped() Passwords {
	all = slices.Clone(all)
	for i, password := range all {
		all[i].ours, all[i].theirs = password.theirs, password.ours
	}
	return all
}

// Rules names the keys that hold the passwords.
func (all Passwords) Rules() []spec.DriftRule {
	var rules []spec.DriftRule
	for _, password := range all {
		for _, place := range password.places {
			rules = append(rules, spec.DriftRule{Kind: "Secret", Name: place.Secret.Name, Path: fmt.Sprintf("data[%q]", place.Key)})
		}
	}
	return rules
}
