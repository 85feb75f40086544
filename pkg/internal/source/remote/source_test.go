package remote

import "testing"

func TestParseSource(t *testing.T) {
	for _, c := range []struct {
		text, download, inside string
		file                   bool
	}{
		{"git::https://h.test/team.git@charts/app?ref=v1", "git::https://h.test/team.git?ref=v1", "charts/app", false},
		{
			"git::https://ci:pw@h.test/team.git//releases@a.yaml?ref=v1&cache=false", "git::https://ci:pw@h.test/team.git?ref=v1",
			"releases/a.yaml", false,
		},
		{"git::ssh://git@h.test/team.git@/a.yaml", "git::ssh://git@h.test/team.git", "a.yaml", false},
		{"git::git@h.test:org/team.git@a/*.yaml", "git::git@h.test:org/team.git", "a/*.yaml", false},
		{"git::file:///srv/team.git@a.yaml", "git::file:///srv/team.git", "a.yaml", false},
		{"git://h.test/team.git", "git::git://h.test/team.git", ".", false},
		{"https://h.test/package@1.0/a.yaml?z=1&a=2", "https://h.test/package@1.0/a.yaml?z=1&a=2", "", true},
		{"https://h.test/bundle.tar.gz@env/a.yaml", "https://h.test/bundle.tar.gz", "env/a.yaml", false},
		{"s3://bucket/env/a.yaml", "s3://bucket/env/a.yaml", "", true},
		{"s3::https://h.test/bucket/a.yaml", "s3::https://h.test/bucket/a.yaml", ".", true},
		{"s3::https://h.test/bucket/env@a.yaml", "s3::https://h.test/bucket/env", "a.yaml", false},
	} {
		s, err := parseSource(c.text)
		if err != nil || s.String() != c.download || s.inside != c.inside || s.File != c.file {
			t.Errorf("%s gives %s, %q, file %v, %v", c.text, s, s.inside, s.File, err)
		}
	}
	for _, text := range []string{"git::https://h.test/team.git@../../a.yaml", "git::https://ci:pass/word@h.test/team.git"} {
		if _, err := parseSource(text); err == nil {
			t.Errorf("%s is accepted", text)
		}
	}
}
