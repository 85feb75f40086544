package redact

import "encoding/base64"

// MaskValue is MaskPair for two versions of a release's value, which has the given key. A value is shown
// alone, without the Secret that it may go into, so even a short one is hidden if it is a secret as a whole.
// So is one named like a password: a chart may use only its hash.
func (m *Masker) MaskValue(key string, before, after any) (maskedBefore, maskedAfter any) {
	if m.Revealed() {
		return before, after
	}
	// Neither version is the older one: each may have a plain password where the other has a reference.
	replaced := m.formerIn(before, after, inEveryRelease)
	for text, spans := range m.formerIn(after, before, inEveryRelease) {
		replaced[text] = append(replaced[text], spans...)
	}
	both := side{masker: m, numbers: map[string]int{}, former: replaced, ofValues: true}
	mask := func(value, other any, mark string) any {
		both.mark = mark
		for _, masked := range both.mapping(map[string]any{key: value}, map[string]any{key: other}) {
			return masked
		}
		return nil
	}
	return mask(before, after, removedMark), mask(after, before, addedMark)
}

// isWholeSecret finds the secrets that are too short or too common to be searched for within a text.
func (m *Masker) isWholeSecret(text string) bool {
	if text == "" || isBoolean(text) {
		return false
	}
	m.mu.RLock()
	defer m.mu.RUnlock()
	// addEntry registers such a value of a Secret in base64.
	return m.known[secret{text: text, sourced: true}] ||
		len(text) >= shortestPattern && m.known[secret{text: base64.StdEncoding.EncodeToString([]byte(text))}]
}
