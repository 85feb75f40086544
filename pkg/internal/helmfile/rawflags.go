package helmfile

import (
	"errors"
	"slices"

	"github.com/helmright/helmright/pkg/internal/helmfile/helmflags"
)

// rawFlags are the translated Helm flags of one file, in the order in which helmfile hands them to Helm.
type rawFlags struct {
	// early ones come before a release's own values and set items, and late ones after.
	early, late []*helmflags.Flags
}

func (r rawFlags) all() []*helmflags.Flags { return slices.Concat(r.early, r.late) }

func (r rawFlags) forwards() []helmflags.Forward {
	var forwards []helmflags.Forward
	for _, flags := range r.all() {
		forwards = append(forwards, flags.Forwards...)
	}
	return forwards
}

func (r rawFlags) kubeconfig() (path string) {
	for _, forward := range r.forwards() {
		if forward.Name == "kubeconfig" {
			path = forward.Value
		}
	}
	return path
}

func (f *file) translateFlags() (rawFlags, error) {
	given := &f.run.Overrides
	written := &f.doc.HelmDefaults
	mode := f.run.Mode
	var result rawFlags
	var errs []error
	add := func(list *[]*helmflags.Flags, words []string, origin helmflags.Origin) {
		origin.ReadOnly = mode.ReadOnly
		origin.Offline = mode.Offline
		flags, err := helmflags.Translate(words, origin)
		errs = append(errs, err)
		if err == nil && len(words) > 0 {
			*list = append(*list, flags)
			for _, notice := range flags.Notices {
				f.notes.warn("%s", notice)
			}
		}
	}
	if mode.Compares {
		words, origin := f.rawWords("diffArgs", written.DiffArgs, "--diff-args", given.DiffArgs)
		origin.DiffOnly = true
		add(&result.early, words, origin)
		add(&result.early, helmflags.Split(given.TemplateArgs), helmflags.Origin{Name: "--template-args", Dir: f.dir, DiffOnly: true})
	}
	if mode.SyncArgs {
		words, origin := f.rawWords("syncArgs", written.SyncArgs, "--sync-args", given.SyncArgs)
		add(&result.early, words, origin)
	}
	if mode.TemplateArgs {
		words, origin := f.rawWords("templateArgs", written.TemplateArgs, "--template-args", given.TemplateArgs)
		add(&result.early, words, origin)
	}
	commandLine := helmflags.Origin{Dir: f.dir, Fallback: f.run.workDir}
	result.late = append(result.late, helmflags.Values(given.ValueFiles, given.Sets, commandLine))
	// args may move a release to another namespace or cluster, so every command that looks for one there reads them.
	if !mode.Describes {
		add(&result.late, helmflags.Split(given.Args), helmflags.Origin{Name: "--args", Dir: f.dir, Fallback: f.run.workDir})
		words, origin := f.rawWords("args", written.Args, "", "")
		add(&result.late, words, origin)
	}
	return result, errors.Join(errs...)
}

// rawWords returns the words of a flag if it was given, and else those of its key in helmDefaults.
func (f *file) rawWords(key string, written []word, flag, given string) ([]string, helmflags.Origin) {
	if given != "" || len(written) == 0 {
		return helmflags.Split(given), helmflags.Origin{Name: flag, Dir: f.dir}
	}
	var words []string
	for _, item := range written {
		words = append(words, helmflags.Split(item.text)...)
	}
	return words, helmflags.Origin{Name: "helmDefaults." + key, Source: written[0].at, Dir: f.dir}
}
