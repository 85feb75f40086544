package generated

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/url"
	"reflect"
	"slices"
	"strings"

	"github.com/helmright/helmright/pkg/internal/kube/manifest"
)

// spellings are the forms in which charts copy a password.
var spellings = []func(string) string{
	func(text string) string { return text },
	encode,
	url.QueryEscape,
	digest,
	func(text string) string { return digest(encode(text)) },
}

func encode(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

func digest(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

// replace puts value(password) in place of each copy in ours. A text counts as a copy only if theirs has the other render's
// password in the same spelling, so a short password that turns up by chance changes nothing.
func (all Passwords) replace(ours, theirs string, value func(Password) string) string {
	if ours == theirs {
		return ours
	}
	var pairs [][2]string
	for _, password := range all {
		for _, spell := range spellings {
			if strings.Contains(theirs, spell(password.theirs)) {
				pairs = append(pairs, [2]string{spell(password.ours), spell(value(password))})
			}
		}
	}
	slices.SortStableFunc(pairs, func(a, b [2]string) int { return cmp.Compare(len(b[0]), len(a[0])) })
	var replacements []string
	for _, pair := range pairs {
		replacements = append(replacements, pair[0], pair[1])
	}
	return strings.NewReplacer(replacements...).Replace(ours)
}

// explain reports whether two texts differ only in copies of the passwords.
func (all Passwords) explain(ours, theirs string) bool {
	other := func(password Password) string { return password.theirs }
	return all.rewrite(ours, theirs, other) == theirs
}

// rewrite is replace that also looks inside a text that is base64 as a whole, as a Secret's data is.
func (all Passwords) rewrite(ours, theirs string, value func(Password) string) string {
	if ours == theirs {
		return ours
	}
	ourData, ourErr := base64.StdEncoding.DecodeString(ours)
	theirData, theirErr := base64.StdEncoding.DecodeString(theirs)
	if ourErr == nil && theirErr == nil {
		if inner := all.rewrite(string(ourData), string(theirData), value); inner != string(ourData) {
			return encode(inner)
		}
	}
	return all.replace(ours, theirs, value)
}

// InText returns a text of one render with the kept passwords. theirs is the same text of the other render.
func (all Passwords) InText(ours, theirs string) string {
	return all.rewrite(ours, theirs, func(password Password) string { return cmp.Or(password.kept, password.ours) })
}

// InObject is InText for each field of an object. It leaves its arguments as they are.
func (all Passwords) InObject(ours, theirs manifest.Object) (_ manifest.Object, changed bool) {
	body, _ := all.inTree(ours.Body, theirs.Body).(map[string]any)
	if reflect.DeepEqual(body, ours.Body) {
		return ours, false
	}
	return manifest.FromBody(body), true
}

func (all Passwords) inTree(ours, theirs any) any {
	switch ours := ours.(type) {
	case map[string]any:
		others, _ := theirs.(map[string]any)
		fields := make(map[string]any, len(ours))
		for key, value := range ours {
			fields[key] = all.inTree(value, others[key])
		}
		return fields
	case []any:
		others, _ := theirs.([]any)
		items := slices.Clone(ours)
		for i := range min(len(ours), len(others)) {
			items[i] = all.inTree(ours[i], others[i])
		}
		return items
	case string:
		other, _ := theirs.(string)
		return all.InText(ours, other)
	}
	return ours
}
