package check

import (
	"testing"

	"github.com/helmright/helmright/pkg/internal/deploy/plan"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
)

var (
	apiServer = manifest.Key{Group: "apps", Kind: "Deployment", Namespace: "shop", Name: "api"}
	scaledUp  = plan.Overwrite{Object: apiServer, Field: "spec.replicas", Live: "4", Wanted: "2", Author: "kubectl at noon"}
)

func withLive(live plan.Live) func(*plan.Plan, *plan.Step) {
	return func(_ *plan.Plan, s *plan.Step) {
		s.Chart.Version = "1.0.0"
		s.Facts.Live = live
	}
}

func withReader(reader plan.StaleReader) func(*plan.Plan, *plan.Step) {
	reader.Workload = apiServer
	reader.Reads = []string{"Secret login"}
	return withLive(plan.Live{StaleReaders: []plan.StaleReader{reader}})
}

var liveCases = []ruleCase{
	{overwrites, `Deployment api: spec.replicas 4 → 2 (set by kubectl at noon), spec.paused none → true; to keep`,
		withLive(plan.Live{Overwrites: []plan.Overwrite{scaledUp, {Object: apiServer, Field: "spec.paused", Live: "none", Wanted: "true"}}})},
	{overwrites, "Deployment api: it was deleted", withLive(plan.Live{Overwrites: []plan.Overwrite{{Object: apiServer}}})},
	{unshownOverwrite, "did not show, in Deployment api: spec.replicas", withLive(plan.Live{Unshown: []plan.Overwrite{scaledUp}})},
	{addedByHand, "data.licence was added by k9s, and is kept",
		withLive(plan.Live{Additions: []plan.Addition{{Object: apiServer, Field: "data.licence", Author: "k9s"}}})},
	{addedByHand, "",
		withLive(plan.Live{Additions: []plan.Addition{{Object: apiServer, Field: "spec.replicas"}}, Overwrites: []plan.Overwrite{scaledUp}})},
	{stalePods, "`kubectl rollout restart -n shop deployment/api`", withReader(plan.StaleReader{Rolls: true})},
	{stalePods, "of release shop/api keep the old values of Secret login; it makes no", withReader(plan.StaleReader{Release: "shop/api"})},
	{stalePods, "", withReader(plan.StaleReader{Restart: true})},
	{restarts, "Deployment api, which reads Secret login", withReader(plan.StaleReader{Restart: true})},
	{restarts, "", withReader(plan.StaleReader{Rolls: true})},
	{goesBack, "1.0.0 is lower than the deployed 2.0.0, and commit 1234567 is older than the deployed abcdef0;",
		withLive(plan.Live{NewerChart: "2.0.0", Commit: "123456789", NewerCommit: "abcdef012"})},
	{leavesData, "books-0 behind", withLive(plan.Live{LeftClaims: []plan.LeftClaims{{Set: apiServer, Claims: []string{"books-0"}}}})},
	{unreadObjects, "incomplete: forbidden", withLive(plan.Live{Unread: "forbidden"})},
}

func TestConsequenceStopsNothingAndIsNoWarning(t *testing.T) {
	findings := []plan.Finding{{Level: plan.Consequence, Message: "said once"}}
	for _, at := range []Moment{InReview, BeforeRun, BeforeWrite} {
		if err, warnings := Enforce(findings, at), Warnings(findings, at); err != nil || len(warnings) > 0 {
			t.Errorf("at moment %d: error %v, warnings %q", at, err, warnings)
		}
	}
}
