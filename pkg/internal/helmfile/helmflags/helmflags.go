// Package helmflags translates flags meant for the helm command, or its diff
// plugin, into what helmright does in process.
// It touches nothing but to see whether a named file exists.
package helmflags

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/helmright/helmright/pkg/internal/helmfile/values"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// Origin says where some flags were written.
type Origin struct {
	// Name is the key or flag that held them, such as helmDefaults.args.
	Name   string
	Source spec.Position
	// Dir anchors relative paths. Fallback, if set, anchors those that exist only there.
	Dir, Fallback string
	// DiffOnly marks flags that helmfile gives to the diff but not to the upgrade.
	DiffOnly bool
	// ReadOnly is set if the command writes nothing, so that --dry-run asks for nothing more.
	ReadOnly bool
	// Offline is set if the command needs no cluster.
	Offline bool
}

func (o Origin) String() string {
	if o.Source.File == "" {
		return o.Name
	}
	return o.Source.String() + ": " + o.Name
}

// Flags is the meaning of some flags.
type Flags struct {
	// ValueFiles are absolute paths or remote sources.
	ValueFiles       []string
	Sets             []values.Set
	PostRenderer     string
	PostRendererArgs []string
	// Forwards concern the whole run.
	Forwards []Forward
	// Notices tell of flags that have no effect.
	Notices []string

	origin Origin
	edits  []func(*spec.Release)
}

// Forward is a flag that has a namesake among helmright's own.
type Forward struct {
	Name, Value string
	Origin      Origin
}

// Apply changes the release's options and chart as the flags say.
func (f *Flags) Apply(release *spec.Release) {
	for _, edit := range f.edits {
		edit(release)
	}
}

// Split cuts the strings of `args` into words. As in helmfile, quotes mean nothing.
func Split(args ...string) []string {
	return strings.Fields(strings.Join(args, " "))
}

// Translate reads words as Helm would. A flag that cannot be translated is an error.
func Translate(words []string, origin Origin) (*Flags, error) {
	f := &Flags{origin: origin}
	for len(words) > 0 {
		var err error
		if words, err = f.take(words); err != nil {
			return nil, fmt.Errorf("%s: %w", origin, err)
		}
	}
	return f, nil
}

// Values is the meaning of helmright's own --values and --set. As in helmfile, an empty argument is left out.
func Values(files, sets []string, origin Origin) *Flags {
	f := &Flags{origin: origin}
	for _, list := range files {
		if list != "" {
			f.addValueFiles(list)
		}
	}
	for _, argument := range sets {
		if argument != "" {
			f.Sets = append(f.Sets, values.Set{Kind: values.SetTyped, Argument: argument, Source: spec.Position{File: "--set"}})
		}
	}
	return f
}

// addValueFiles takes a list with commas, as Helm's flag does.
func (f *Flags) addValueFiles(list string) {
	for name := range strings.SplitSeq(list, ",") {
		f.ValueFiles = append(f.ValueFiles, f.path(name))
	}
}

// take translates the first flag of words, and returns the rest.
func (f *Flags) take(words []string) ([]string, error) {
	written, value, hasValue := strings.Cut(words[0], "=")
	words = words[1:]
	if !strings.HasPrefix(written, "-") {
		return nil, errors.New("found a word that is neither a flag nor a flag's value; values cannot hold spaces here")
	}
	name := strings.TrimPrefix(written, "--")
	if long, ok := shorthands[written]; ok {
		name = long
	}
	rule, ok := rules[name]
	switch {
	case !ok:
		return nil, fmt.Errorf("the Helm flag %s cannot be translated, since Helm runs in process; remove it", written)
	case hasValue:
	case len(words) > 0 && slices.Contains(rule.mayTake, words[0]):
		value, words = words[0], words[1:]
	case !rule.takesValue:
		value = "true"
	case len(words) == 0:
		return nil, fmt.Errorf("%s needs a value", written)
	default:
		value, words = words[0], words[1:]
	}
	if f.origin.DiffOnly && !rule.forDiff {
		f.notice(name, "the diff shows exactly what is applied. Put it in `args` to apply it")
		return words, nil
	}
	if err := rule.apply(f, name, value); err != nil {
		return nil, fmt.Errorf("%s: %w", written, err)
	}
	return words, nil
}

func (f *Flags) notice(name, reason string) {
	f.Notices = append(f.Notices, fmt.Sprintf("--%s in %s has no effect: %s.", name, f.origin.Name, reason))
}

func (f *Flags) forward(name, value string) {
	f.Forwards = append(f.Forwards, Forward{Name: name, Value: value, Origin: f.origin})
}

func (f *Flags) path(name string) string {
	if filepath.IsAbs(name) || spec.IsRemote(name) {
		return name
	}
	path := filepath.Join(f.origin.Dir, name)
	other := filepath.Join(f.origin.Fallback, name)
	if _, err := os.Stat(path); err != nil && f.origin.Fallback != "" {
		if _, err := os.Stat(other); err == nil {
			return other
		}
	}
	return path
}

// Escape makes text one literal key or value of a set flag. Dots and backslashes keep their meaning.
func Escape(text string) string { return escaper.Replace(text) }

var escaper = strings.NewReplacer(",", `\,`, "{", `\{`, "}", `\}`)

// EscapePath makes a path the value of --set-file.
func EscapePath(path string) string { return Escape(strings.ReplaceAll(path, `\`, `\\`)) }

// CheckCascade refuses a word that is not a way to delete dependents.
func CheckCascade(word string) error {
	if !slices.Contains([]string{"", "background", "foreground", "orphan"}, word) {
		return fmt.Errorf("cascade is %q; use background, foreground or orphan", word)
	}
	return nil
}

// CheckServerSide refuses a word that is not a way to apply objects.
func CheckServerSide(word string) error {
	if word != "" && !slices.Contains(serverSideWords, word) {
		return fmt.Errorf("server-side is %q; use true, false or auto", word)
	}
	return nil
}

// ServerSide reads a word that CheckServerSide accepts.
func ServerSide(word string) spec.ServerSide {
	if word == "auto" {
		return spec.ServerSideAuto
	}
	return spec.ServerSide(word)
}
