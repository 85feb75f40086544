package redact

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// maxCandidates bounds the new list items or lines that an old one is compared with, so that the work stays linear.
const maxCandidates = 32

// former maps each text of an old version to the parts that the new version replaces with a secret.
// Those are likely secrets too, which the run cannot know if the store was rotated or plain Helm deployed them.
type former map[string][]span

// AddFormer registers what stood in an object where it now has a secret, so that it is hidden in messages too.
// An ordinary word may have been a placeholder, so only MaskPair hides it.
func (m *Masker) AddFormer(before, after any) {
	for _, text := range m.formerIn(before, after, inEveryRelease).texts() {
		if !isOrdinary(text) && !isShortWord(text) {
			m.add(secret{text: text})
		}
	}
}

// AddFormerValues registers what stood in a release's values where they now have one from a secret source or a variable.
func (m *Masker) AddFormerValues(before, after any) {
	for _, text := range m.formerIn(before, after, external).texts() {
		m.Add(text)
	}
}

func (f former) texts() (texts []string) {
	for text, spans := range f {
		for _, s := range spans {
			texts = append(texts, text[s.start:s.end])
		}
	}
	return texts
}

// formerSearch walks two versions of a tree together.
type formerSearch struct {
	masker   *Masker
	required traits
	found    former
}

func (m *Masker) formerIn(before, after any, required traits) former {
	search := formerSearch{masker: m, required: required, found: former{}}
	m.mu.RLock()
	knowsAny := len(m.known) > 0
	m.mu.RUnlock()
	if knowsAny {
		search.node(before, after)
	}
	return search.found
}

func (f formerSearch) secrets(text string) []span { return f.masker.find(text, f.required) }

func (f formerSearch) holdsSecret(tree any) (holds bool) {
	eachLeaf(tree, func(text string) { holds = holds || len(f.secrets(text)) > 0 })
	return holds
}

func (f formerSearch) node(old, now any) {
	switch now := now.(type) {
	case map[string]any:
		olds, _ := old.(map[string]any)
		for key, value := range olds {
			// A Secret's data is hidden anyway, and what identifies an object is not.
			if !isSecret(olds) || key == "metadata" {
				f.node(value, now[key])
			}
		}
	case []any:
		olds, _ := old.([]any)
		f.list(olds, now)
	case nil, bool:
	default:
		if reflect.DeepEqual(old, now) {
			return
		}
		eachLeaf(now, func(now string) { eachLeaf(old, func(old string) { f.text(old, now) }) })
	}
}

// list pairs items by name, as they may have moved. An old item whose name is gone is compared with the added items.
func (f formerSearch) list(old, now []any) {
	if reflect.DeepEqual(old, now) {
		return
	}
	was, is := itemsByIdentity(old), itemsByIdentity(now)
	var candidates []any
	for _, item := range now {
		if len(candidates) < maxCandidates && was[identity(item)] == nil && f.holdsSecret(item) {
			candidates = append(candidates, item)
		}
	}
	keys := keysOfAdded(now, was)
	for i, item := range old {
		others := is[identity(item)]
		if others == nil {
			others = candidatesFor(item, candidates, keys)
			if len(candidates) == maxCandidates && i < len(now) {
				others = append(slices.Clip(others), now[i])
			}
		}
		for _, other := range others[:min(len(others), maxCandidates+1)] {
			f.node(item, other)
		}
	}
}

// identity is an item's name, or else all of it.
func identity(item any) string {
	if fields, ok := item.(map[string]any); ok && fields["name"] != nil {
		return fmt.Sprint("name ", fields["name"])
	}
	return fmt.Sprint("item ", item)
}

func itemsByIdentity(items []any) map[string][]any {
	all := map[string][]any{}
	for _, item := range items {
		all[identity(item)] = append(all[identity(item)], item)
	}
	return all
}

func keysOfAdded(now []any, was map[string][]any) map[string]bool {
	keys := map[string]bool{}
	for _, item := range now {
		if text, ok := item.(string); ok && was[identity(item)] == nil {
			keys[keyOf(text)] = true
		}
	}
	return keys
}

// candidatesFor narrows the candidates of a text such as --port=80 to those that set the same thing, if any new item does.
func candidatesFor(item any, candidates []any, keys map[string]bool) []any {
	text, _ := item.(string)
	if key := keyOf(text); key != "" && keys[key] {
		return slices.DeleteFunc(slices.Clone(candidates), func(candidate any) bool { return keyOf(fmt.Sprint(candidate)) != key })
	}
	return candidates
}

// keyOf is what a line or an argument sets, such as "password" or "--token", or else "".
func keyOf(line string) string {
	line = strings.TrimSpace(line)
	return line[:max(strings.IndexAny(line, "=: \t"), 0)]
}

// textLine is a line that only one version of a text has.
type textLine struct {
	text  string
	start int
	// follows is the last line before it that both versions have.
	follows string
}

func changedLines(text, other string) (changed []textLine) {
	shared := map[string]bool{}
	for line := range strings.SplitSeq(other, "\n") {
		shared[line] = true
	}
	start := 0
	follows := ""
	for line := range strings.SplitSeq(text, "\n") {
		if shared[line] {
			follows = line
		} else {
			changed = append(changed, textLine{line, start, follows})
		}
		start += len(line) + 1
	}
	return changed
}

// text compares each old line with the new ones that set the same key, or else with those at its position.
func (f formerSearch) text(old, now string) {
	if old == now || len(f.secrets(now)) == 0 {
		return
	}
	keys := map[string]bool{}
	byKey := map[string][]string{}
	byPlace := map[string][]string{}
	for _, line := range changedLines(now, old) {
		key := keyOf(line.text)
		keys[key] = true
		if len(f.secrets(line.text)) > 0 {
			byKey[key] = append(byKey[key], line.text)
			byPlace[line.follows] = append(byPlace[line.follows], line.text)
		}
	}
	for _, line := range changedLines(old, now) {
		candidates := byPlace[line.follows]
		if key := keyOf(line.text); key != "" && keys[key] {
			candidates = byKey[key]
		}
		if s, found := f.line(line.text, candidates[:min(len(candidates), maxCandidates)]); found {
			f.found[old] = append(f.found[old], span{line.start + s.start, line.start + s.end})
		}
	}
}

// line returns the part of an old line that the most similar of its candidates has replaced with secrets.
// It finds nothing if the old line already has as many known secrets as the new one.
func (f formerSearch) line(old string, candidates []string) (hidden span, found bool) {
	if len(candidates) == 0 {
		return span{}, false
	}
	known := len(f.secrets(old))
	wanted := 0
	hidden = span{0, len(old) + 1}
	for _, now := range candidates {
		secrets := f.secrets(now)
		if s := between(old, now[:secrets[0].start], now[secrets[len(secrets)-1].end:]); s.end-s.start < hidden.end-hidden.start {
			hidden = s
			wanted = len(secrets)
		}
	}
	return hidden, known < wanted && !(secret{sourced: true}).tooCommon(old[hidden.start:hidden.end])
}

// between is what is left of line without the whole words that it shares with the start of head and the end of tail.
func between(line, head, tail string) span {
	start := 0
	end := len(line)
	for start < min(end, len(head)) && line[start] == head[start] {
		start++
	}
	for start < len(head) && start > 0 && isWordByte(line[start-1]) {
		start--
	}
	shared := 0
	for end > start && shared < len(tail) && line[end-1] == tail[len(tail)-1-shared] {
		end--
		shared++
	}
	for shared < len(tail) && end < len(line) && isWordByte(line[end]) {
		end++
	}
	return span{skip(line[:end], start, isSpace), end}
}

func isWordByte(c byte) bool { return isLetter(c) || isDigit(c) || c >= 0x80 }
