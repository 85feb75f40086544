// Package redact keeps the secrets of a run out of everything that is printed.
// It does no I/O.
package redact

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"sync"
)

// Placeholder is what Mask puts in a secret's place.
const Placeholder = "***"

// Masker hides a run's secrets. It is safe for concurrent use.
type Masker struct {
	*registry
	// release, if set, is the one whose output is masked.
	release string
	// only, if set, narrows the secrets to those with these traits.
	only traits
}

// registry is the list of a run's secrets, which the Maskers of all its releases share.
type registry struct {
	mu       sync.RWMutex
	revealed bool
	index    index
	// known saves working out the spellings of a secret that is added again.
	known map[secret]bool
	// anyExternal saves the search in a run that has no secret source and no credential in a variable.
	anyExternal bool
	words       words
}

// secret is a value to hide.
type secret struct {
	text string
	// sourced is set for a value from a secret source, and unset for the data of a
	// Secret object, which is often ordinary configuration.
	sourced bool
	// variable is set for a credential in an environment variable or a state value.
	variable bool
	// holder names the Secret that has the value, if that is known.
	holder string
}

// New returns a Masker that knows no secret.
func New() *Masker {
	return &Masker{registry: &registry{index: newIndex(), known: map[secret]bool{}, words: newWords()}}
}

// Reveal turns all masking off.
func (m *Masker) Reveal() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.revealed = true
}

// Revealed reports whether Reveal was called.
func (m *Masker) Revealed() bool {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return m.revealed
}

// Add registers a value from a secret source. Booleans and values under four bytes are ignored.
// The fields of a JSON object count too, since stores often keep several secrets as one.
func (m *Masker) Add(value string) {
	if value == "" {
		return // an unset password must not have every record searched for secrets
	}
	m.add(secret{text: value, sourced: true})
	var fields map[string]any
	if strings.HasPrefix(strings.TrimSpace(value), "{") && json.Unmarshal([]byte(value), &fields) == nil {
		m.AddValues(fields)
	}
}

// OfSources returns a Masker that hides only the values from secret sources. It shares m's secrets.
func (m *Masker) OfSources() *Masker {
	return &Masker{registry: m.registry, release: m.release, only: fromSource}
}

// HoldsExternal reports whether a scalar, or one in a tree, contains a value from a secret source or a credential from
// a variable, masking being on or not. Nothing in a release says that these are secret.
func (m *Masker) HoldsExternal(tree any) (holds bool) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	if !m.anyExternal {
		return false
	}
	eachLeaf(tree, func(text string) { holds = holds || len(m.index.find(text, query{required: external})) > 0 })
	return holds
}

// ExternalSpans gives the start and end of each secret in text that HoldsExternal would find.
func (m *Masker) ExternalSpans(text string) [][2]int { return m.spans(text, external) }

// SourcedSpans gives the start and end of each value from a secret source in text, masking being on or not.
func (m *Masker) SourcedSpans(text string) [][2]int { return m.spans(text, fromSource) }

func (m *Masker) spans(text string, required traits) (spans [][2]int) {
	for _, s := range m.find(text, required) {
		spans = append(spans, [2]int{s.start, s.end})
	}
	return spans
}

// AddValues registers every string and number in a tree of maps and slices, but not its keys.
func (m *Masker) AddValues(tree any) { eachLeaf(tree, m.Add) }

func (m *Masker) add(s secret) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.known[s] {
		return
	}
	m.known[s] = true
	m.anyExternal = m.anyExternal || s.sourced || s.variable
	for _, start := range s.digests() {
		m.index.add(start, anywhere|inEveryRelease|ofDigest)
	}
	for _, part := range s.parts() {
		traits := s.traitsOf(part)
		switch {
		case s.sourced:
			traits |= fromSource | external | inEveryRelease
		case isOrdinary(part):
			m.words.hold(part, s.holder)
		case s.variable && !isShortWord(part) && !consistsOf(part, lowerCaseName):
			traits |= external | distinctive | inEveryRelease
		default:
			traits |= inEveryRelease
		}
		for _, spelling := range spellings(part) {
			m.index.add(spelling, traits)
		}
	}
}

// Mask replaces every secret in text with the Placeholder.
func (m *Masker) Mask(text string) string {
	return m.replace(text, 0, func(string) string { return Placeholder })
}

// MaskAlways is Mask for what is sent elsewhere. Reveal is only about what the user sees.
func (m *Masker) MaskAlways(text string) string {
	return replaceSpans(text, m.find(text, 0), func(string) string { return Placeholder })
}

// MaskName is Mask for the name of an object or a field. It hides only values from
// a secret source or a variable that cannot be an ordinary word, so a name survives a user name that equals it.
func (m *Masker) MaskName(name string) string {
	return m.replace(name, distinctive, func(string) string { return Placeholder })
}

// replace puts marker(secret) in place of each secret that has the required traits.
func (m *Masker) replace(text string, required traits, marker func(string) string) string {
	if m.Revealed() {
		return text
	}
	return replaceSpans(text, m.find(text, required), marker)
}

// find returns the places of the secrets that have the required traits, masking being on or not.
func (m *Masker) find(text string, required traits) []span {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return m.index.find(text, query{required: required | m.only, leavesReadable: m.leavesReadable})
}

func replaceSpans(text string, spans []span, marker func(string) string) string {
	if len(spans) == 0 {
		return text
	}
	var masked strings.Builder
	done := 0
	for _, s := range spans {
		masked.WriteString(text[done:s.start])
		masked.WriteString(marker(text[s.start:s.end]))
		done = s.end
	}
	masked.WriteString(text[done:])
	return masked.String()
}

// eachLeaf visits the text of each scalar. Decoders differ in the types of their maps and slices.
func eachLeaf(tree any, visit func(string)) {
	switch leaf := tree.(type) {
	case nil:
		return
	case []byte:
		visit(string(leaf))
		return
	case float64:
		// Helm holds every number as a float, and templates print large ones with an exponent.
		visit(strconv.FormatFloat(leaf, 'f', -1, 64))
	case int:
		visit(fmt.Sprint(float64(leaf)))
	case int64:
		visit(fmt.Sprint(float64(leaf)))
	}
	switch value := reflect.ValueOf(tree); value.Kind() {
	case reflect.Map:
		for entries := value.MapRange(); entries.Next(); {
			eachLeaf(entries.Value().Interface(), visit)
		}
	case reflect.Slice:
		for i := range value.Len() {
			eachLeaf(value.Index(i).Interface(), visit)
		}
	default:
		visit(fmt.Sprint(tree))
	}
}
