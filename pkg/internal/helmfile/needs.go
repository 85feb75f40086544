package helmfile

import (
	"fmt"
	"slices"

	"github.com/helmright/helmright/pkg/internal/helmfile/selector"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// directory finds releases by the names that `needs` give them.
type directory struct {
	all    []*declared
	inFile map[fileName][]*declared
	byID   map[spec.ID][]*declared
	byName map[spec.ID][]*declared
}

type fileName struct {
	file *file
	name spec.ID
}

func newDirectory(all []*declared) *directory {
	dir := &directory{all: all, inFile: map[fileName][]*declared{}, byID: map[spec.ID][]*declared{}, byName: map[spec.ID][]*declared{}}
	for _, d := range all {
		dir.inFile[fileName{d.file, d.name}] = append(dir.inFile[fileName{d.file, d.name}], d)
		dir.byID[d.ID] = append(dir.byID[d.ID], d)
		dir.byName[d.name] = append(dir.byName[d.name], d)
	}
	return dir
}

// find looks in the release's own file first, as helmfile does, and then in the whole run.
// Of two releases with one name it prefers the enabled.
func (dir *directory) find(from *declared, need string) []*declared {
	name := selector.Need(need, from.name)
	for _, found := range [][]*declared{dir.inFile[fileName{from.file, name}], dir.byID[selector.Need(need, from.ID)], dir.byName[name]} {
		if enabled := slices.DeleteFunc(slices.Clone(found), func(d *declared) bool { return !d.Enabled }); len(enabled) > 0 {
			return enabled
		}
		if len(found) > 0 {
			return found
		}
	}
	return nil
}

// link resolves the needs of d, and returns those that name no release.
func (dir *directory) link(d *declared) (unknown []word) {
	for _, need := range d.written.Needs {
		found := dir.find(d, need.text)
		if len(found) == 0 {
			unknown = append(unknown, need)
		}
		d.needs = append(d.needs, found...)
	}
	return unknown
}

func (dir *directory) unknownNeed(from *declared, need word) error {
	wanted := selector.Need(need.text, from.name)
	var names, namesakes []string
	for _, d := range dir.all {
		names = append(names, d.name.String())
		if d.Name == wanted.Name {
			namesakes = append(namesakes, d.name.String())
		}
	}
	if len(namesakes) > 0 {
		names = namesakes
	}
	advice := didYouMean(wanted.String(), names)
	if from.file.run.Namespace != "" && wanted.Namespace != from.name.Namespace {
		advice = "--namespace moves every release, but not a namespace written in `needs`: leave it out there"
	}
	return fmt.Errorf("%s: release %s needs %s, which no file of this run declares; %s", need.at, from.name, wanted, advice)
}

// nearestSelected lists the selected releases that d waits for, looking through those that are
// not selected: in a -> b -> c, a still follows c when b is left out.
func nearestSelected(d *declared, selected map[*declared]bool, memo map[*declared][]spec.ID) []spec.ID {
	if ids, ok := memo[d]; ok {
		return ids
	}
	memo[d] = nil
	var ids []spec.ID
	for _, need := range d.needs {
		if selected[need] {
			ids = append(ids, need.ID)
		} else {
			ids = append(ids, nearestSelected(need, selected, memo)...)
		}
	}
	memo[d] = distinct(ids)
	return memo[d]
}

func distinct[T comparable](items []T) []T {
	seen := make(map[T]bool, len(items))
	return slices.DeleteFunc(items, func(item T) bool {
		repeated := seen[item]
		seen[item] = true
		return repeated
	})
}
