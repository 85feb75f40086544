package diff

import (
	"math/rand/v2"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

func TestPlainStringsAreAsTheEncoderWritesThem(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	pieces := strings.Split("y|No|oN|true|Null|e|x|1|0| |  |_|.|/|-|,|(|)|'|`|\"|=|:|#|é|inf|"+strings.Repeat("word ", 30), "|")
	plain := 0
	for range 20000 {
		text := ""
		for range random.IntN(5) {
			text += pieces[random.IntN(len(pieces))]
		}
		if !isPlain(text) {
			continue
		}
		plain++
		if encoded, _ := yaml.Marshal(text); string(encoded) != text+"\n" {
			t.Fatalf("%q is written as %q", text, encoded)
		}
	}
	if plain < 1000 {
		t.Errorf("only %d strings were plain", plain)
	}
}
