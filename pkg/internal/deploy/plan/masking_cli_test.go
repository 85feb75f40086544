package plan_test

import (
	"testing"

	"github.com/helmright/helmright/pkg/internal/dev/clitest"
)

func TestFormerSecretsStayMasked(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.ConfigMap)
	const deployed = "values: [{greeting: 'ref+echo://first'}]"
	e.Web(deployed)
	e.Run(0, "apply", "--show-secrets").Says("secret-first")
	for _, keys := range []string{"values: [{greeting: 'ref+echo://rotated'}]", "values: [{greeting: plain}]", "installed: false"} {
		e.Web(keys)
		e.Run(0, "diff").Says("-   greeting:").NeverSays("secret-first", "secret-rotated")
	}

	// In a record of plain Helm's, the file has to say which values are secret.
	e.Rewrite(1, "deployed", 0, func(fields map[string]any) {
		e.Equal("the stored note", fields["helmright"], map[string]any{"version": 1.0, "secretValues": []any{[]any{"greeting"}}})
		delete(fields, "helmright")
	})
	for _, keys := range []string{"values: [{greeting: 'ref+echo://rotated'}]", "installed: false, " + deployed} {
		e.Web(keys)
		e.Run(0, "diff").Says("greeting:").NeverSays("secret-first", "secret-rotated")
	}
}
