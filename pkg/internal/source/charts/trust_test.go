package charts

import (
	"slices"
	"testing"

	"github.com/helmright/helmright/pkg/internal/dev/testrepo"
	"github.com/helmright/helmright/pkg/internal/spec"
)

func TestReleasesThatWaiveTLSShareVerifiedFetches(t *testing.T) {
	for _, secure := range []bool{false, true} {
		site := testrepo.NewRepository(t, testrepo.Options{TLS: secure}, apps("1.0.0")...)
		refs := slices.Repeat([]spec.ChartRef{fromShop(spec.Repository{URL: site.URL, CAFile: site.CAFile}, "")}, 3)
		refs[0].InsecureSkipTLSVerify = true
		refs[1].PlainHTTP = true
		refs = append(refs, fromShop(spec.Repository{URL: site.URL + "/", CAFile: site.CAFile}, ""))
		for range 2 {
			run := newRun("")
			for _, ref := range refs {
				wantVersion(t, run, ref, "1.0.0")
			}
			equal(t, "requests", site.Requests(), []string{"/app-1.0.0.tgz", "/index.yaml"})
			slices.Reverse(refs)
		}
	}
}

func TestUnverifiedAnswerServesNoReleaseThatVerifies(t *testing.T) {
	site := testrepo.NewRepository(t, testrepo.Options{TLS: true}, apps("1.0.0")...)
	registry := testrepo.NewRegistry(t, testrepo.Options{TLS: true}, apps("1.0.0")...)
	for _, strict := range []spec.ChartRef{
		fromShop(spec.Repository{URL: site.URL}, ""),
		fromShop(spec.Repository{URL: registry.Host() + "/charts", OCI: true}, "^1"),
		{Name: site.URL + "/app-1.0.0.tgz"},
	} {
		dir := t.TempDir()
		lax := strict
		lax.InsecureSkipTLSVerify = true
		run := newRun(dir)
		wantVersion(t, run, lax, "1.0.0")
		wantFailure(t, run, strict, "certificate")
		site.Requests()
		registry.Requests()
		strict.SkipRefresh = true
		lax.SkipRefresh = true
		wantFailure(t, newRun(dir), strict, "certificate")
		wantVersion(t, newRun(dir), lax, "1.0.0")
		equal(t, "requests", append(site.Requests(), registry.Requests()...), nil)
	}
}
