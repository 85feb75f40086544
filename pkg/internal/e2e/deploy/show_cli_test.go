package deploy_test

import (
	"regexp"
	"testing"

	"github.com/helmright/helmright/pkg/internal/dev/clitest"
)

func TestConsequencesStandBeforeTheTableAndThePrompt(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.Deployment, clitest.ExtraPVC)
	e.Web("values: [{extra: true}]")
	e.Run(0, "apply").NeverSays("Consequences")
	e.Web("values: [{image: 'app:2'}], protectData: false")
	const block = `Consequences\n  destroys-data .*web-data.*\n  restarts .*Deployment web\n  image .*app:1 → 2 .*\n`
	for pattern, args := range map[string][]string{
		`(?s:has been removed.*)\n` + block + `\nRELEASE`: {"diff"},
		`^` + block + `\nRELEASE`:                         {"diff", "--suppress-diff"},
	} {
		if got := e.Run(0, args...).Stdout.String(); !regexp.MustCompile(pattern).MatchString(got) {
			t.Errorf("%v:\n%s", args, got)
		}
	}
	for _, command := range []string{"sync", "destroy"} {
		e.StartWithInput("n\n", command, "-i").Exits(1).Says("Consequences\n  destroys-data", "Go ahead?")
	}
}
