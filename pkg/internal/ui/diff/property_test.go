package diff

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/aryann/difflib"
	"github.com/google/go-cmp/cmp"
)

func TestADiffAppliedToTheOldTextGivesTheNew(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for round := range 300 {
		size := random.IntN(30)
		if round%30 == 0 {
			size = 3000
		}
		before, after := randomEdit(random, size, 1+random.IntN(size/2+1)>>(round/30))
		lines := must(diffLines(before, after))
		if !slices.Equal(sideOf(lines, difflib.RightOnly), before) || !slices.Equal(sideOf(lines, difflib.LeftOnly), after) {
			t.Fatalf("round %d: %q to %q gives %v", round, before, after, lines)
		}
	}
}

func randomEdit(random *rand.Rand, size, distinct int) (before, after []string) {
	word := func() string { return strings.TrimPrefix(fmt.Sprint(random.IntN(distinct)), "0") }
	for range size {
		before = append(before, word())
		if random.IntN(5) > 0 {
			after = append(after, before[len(before)-1])
		}
		if random.IntN(5) == 0 {
			after = append(after, word())
		}
	}
	return before, after
}

func sideOf(lines []line, without difflib.DeltaType) []string {
	var texts []string
	for _, l := range lines {
		if l.Delta != without {
			texts = append(texts, l.Payload)
		}
	}
	return texts
}

func TestScatteredChangesOfALargeObjectStaySmall(t *testing.T) {
	var before, after []string
	for i := range 20000 {
		before = append(before, fmt.Sprint("line ", i))
		after = append(after, fmt.Sprint("line ", i))
		if i%40 == 0 {
			after[i] = "changed"
		}
	}
	if changed := slices.DeleteFunc(must(diffLines(before, after)), func(l line) bool { return !isChanged(l) }); len(changed) != 1000 {
		t.Errorf("%d changed lines, want 1000", len(changed))
	}
}

// A CRD with two versions has each line at least twice.
func TestABlockAddedToEachCopyOfALargeTextIsAllThatShows(t *testing.T) {
	var version, added []string
	for i := range 4000 {
		version = append(version, fmt.Sprintf("field%d:", i), "  type: string")
	}
	for i := range 700 {
		added = append(added, fmt.Sprintf("added%d:", i), "  type: string")
	}
	grown := slices.Concat(version[:3000], added, version[3000:])
	lines := must(diffLines(slices.Concat(version, version), slices.Concat(grown, grown)))
	if changed := slices.DeleteFunc(lines, func(l line) bool { return !isChanged(l) }); len(changed) != 2*len(added) {
		t.Errorf("%d changed lines, want %d", len(changed), 2*len(added))
	}
}

// If the text reads back as the object, two different objects never look the same.
func TestTheShownYAMLIsTheObject(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 2000 {
		body := map[string]any{"kind": "A", "spec": randomValue(random, 3), "z": randomValue(random, 0)}
		lines := yamlLines(body, false)
		text := strings.Join(lines, "\n") + "\n"
		if d := cmp.Diff(body, parse(text)[0].Body); d != "" || strings.Count(text, "\n") != len(lines) {
			t.Fatalf("%s\n%s", text, d)
		}
	}
}

func randomValue(random *rand.Rand, depth int) any {
	switch choice := random.IntN(4); {
	case depth > 0 && choice < 2:
		entries := map[string]any{}
		for range random.IntN(4) {
			entries["k"+randomString(random)] = randomValue(random, depth-1)
		}
		return entries
	case depth > 0 && choice == 2:
		items := []any{}
		for range random.IntN(4) {
			items = append(items, randomValue(random, depth-1))
		}
		return items
	case random.IntN(4) == 0:
		return []any{nil, true, int64(7), 0.25}[random.IntN(4)]
	}
	return randomString(random)
}

func randomString(random *rand.Rand) string {
	pieces := []string{
		"\n", "\n", " ", "\t", "\r", "word", "yes", "null", "1", "0x1", ": ", " #", "- ", "'", `"`, "\\", "😀", "\x1b", "\u202e", "\u0085",
		"---", "|", "~",
	}
	var text strings.Builder
	for range random.IntN(6) {
		text.WriteString(pieces[random.IntN(len(pieces))])
	}
	return text.String()
}
