package command

import (
	"cmp"
	"slices"
	"strings"
	"testing"
	"time"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/helmright/helmright/pkg/internal/helmfile"
)

// helmfileFlags holds the flags in helmfile's help, by command. One that takes a value ends in "=".
var helmfileFlags = map[string]string{
	"": `--allow-no-matching-release --chart= --color --debug --disable-force-update --enable-live-output
		--enforce-plugin-verification --environment= --file= --helm-binary= --interactive --kube-context= --kubeconfig=
		--kustomize-binary= --log-level= --namespace= --no-color --oci-plain-http --quiet --selector= --sequential-helmfiles
		--skip-deps --skip-refresh --state-values-file= --state-values-set= --state-values-set-string=
		--strip-args-values-on-exit-error --repo-retries=`,
	"apply": `--args= --cascade= --concurrency= --context= --description= --detailed-exitcode --diff-args=
		--enforce-needs-are-installed --hide-notes --include-needs --include-tests --include-transitive-needs --no-hooks
		--output= --post-renderer= --post-renderer-args= --reset-values --reuse-values --set= --show-secrets --skip-cleanup
		--skip-crds --skip-diff-on-install --skip-needs --skip-schema-validation --strip-trailing-cr --suppress= --suppress-diff
		--suppress-output-line-regex= --suppress-secrets --sync-args= --sync-release-labels --take-ownership --timeout=
		--helm-stuck-grace= --server-side= --skip-diff-validation-on-install --template-args= --track-failed-logs
		--track-fail-on-error --track-logs --track-mode= --track-timeout= --validate --values= --wait --wait-for-jobs`,
	"diff": `--args= --concurrency= --context= --detailed-exitcode --diff-args= --enforce-needs-are-installed --include-needs
		--include-tests --include-transitive-needs --no-hooks --output= --post-renderer= --post-renderer-args= --reset-values
		--reuse-values --set= --show-secrets --skip-diff-on-install --skip-needs --strip-trailing-cr --suppress=
		--suppress-output-line-regex= --suppress-secrets --take-ownership --validate --values=`,
	"sync": `--args= --cascade= --concurrency= --context= --description= --detailed-exitcode --diff-args=
		--enforce-needs-are-installed --hide-notes --include-needs --include-tests --include-transitive-needs --no-hooks
		--output= --post-renderer= --post-renderer-args= --reset-values --reuse-values --set= --show-secrets --skip-crds
		--skip-diff-on-install --skip-needs --skip-schema-validation --strip-trailing-cr --suppress= --suppress-diff
		--suppress-output-line-regex= --suppress-secrets --sync-args= --sync-release-labels --take-ownership --timeout=
		--helm-stuck-grace= --server-side= --skip-diff-validation-on-install --template-args= --track-failed-logs
		--track-fail-on-error --track-logs --track-mode= --track-timeout= --validate --values= --wait --wait-for-jobs`,
	"destroy": `--args= --cascade= --concurrency= --deleteTimeout= --deleteWait --skip-charts`,
	"status":  `--args= --concurrency=`,
	"test":    `--args= --cleanup --concurrency= --logs --timeout=`,
	"template": `--args= --concurrency= --enforce-needs-are-installed --include-crds --include-needs --include-transitive-needs
		--kube-version= --no-hooks --output-dir= --output-dir-template= --post-renderer= --post-renderer-args= --set=
		--show-only= --skip-cleanup --skip-needs --skip-schema-validation --skip-tests --validate --values=`,
	"list":         `--keep-temp-dir --output= --skip-charts`,
	"build":        `--embed-values`,
	"lint":         `--args= --concurrency= --include-needs --include-transitive-needs --set= --skip-needs --values=`,
	"write-values": `--concurrency= --output-file-template= --set= --values=`,
	"show-dag":     ``,
	"print-env":    `--output=`,
	"create":       `--force --output-dir=`,
	"unittest": `--args= --concurrency= --debug-plugin --fail-fast --include-needs --include-transitive-needs
		--set= --skip-needs --values=`,
	"doctor": `--diff-output= --force --llm-api-key= --llm-base-url= --llm-max-tokens= --llm-model= --llm-timeout=
		--output= --show-secrets`,
	"init": `--force`,
}

// startedSession parses args for a command with the given options, and returns its session, standard output and standard error.
func startedSession(t *testing.T, o options, args ...string) (s *session, stdout, stderr *strings.Builder) {
	t.Helper()
	stdout, stderr = &strings.Builder{}, &strings.Builder{}
	s = newSession(Streams{Out: stdout, Err: stderr}, Backends{})
	cmd := o.define()
	s.global.addTo(cmd.PersistentFlags())
	err := cmd.ParseFlags(args)
	if err == nil {
		err = s.start(command{options: o, mode: mode{asks: true}}, cmd)
	}
	if err != nil {
		t.Fatalf("%T %v: %v", o, args, err)
	}
	return s, stdout, stderr
}

func optionsOf(name string) options {
	table := commandTable()
	return table[slices.IndexFunc(table, func(c command) bool { return c.name == name })].options
}

// A flag is either in the command's help, or hidden and answered with a notice.
func TestEveryFlagOfHelmfileIsTakenOrAnswered(t *testing.T) {
	for name, own := range helmfileFlags {
		if name == "" {
			continue
		}
		for _, written := range strings.Fields(helmfileFlags[""] + " " + own) {
			flagName, takesValue := strings.CutSuffix(written, "=")
			if takesValue {
				written += cmp.Or(map[string]string{"--log-level": "info"}[flagName], "1")
			}
			s, _, stderr := startedSession(t, optionsOf(name), written)
			s.warnOfNoEffect()
			flag := s.cmd.Flags().Lookup(flagName[2:])
			answered := strings.Contains(stderr.String(), flagName+" has no effect")
			if answered != flag.Hidden || takesValue == (flag.NoOptDefVal != "") {
				t.Errorf("%s %s: hidden %v, answered %v, value optional %q", name, written, flag.Hidden, answered, flag.NoOptDefVal)
			}
		}
	}
}

func TestFlagsReachTheOverrides(t *testing.T) {
	type overrides = helmfile.Overrides
	for args, want := range map[string]overrides{
		"--wait=false --timeout=":            {},
		"--wait --timeout 60":                {Wait: true, Timeout: time.Minute},
		"--wait-for-jobs --timeout 2m":       {WaitForJobs: true, Timeout: 2 * time.Minute},
		"--reuse-values --no-hooks":          {ReuseValues: true, IgnoreHooks: true},
		"--reset-values --skip-crds":         {ResetValues: true, SkipCRDs: true},
		"--take-ownership --hide-notes":      {TakeOwnership: true, HideNotes: true},
		"--force-conflicts --oci-plain-http": {ForceConflicts: true, PlainHTTP: true},
		"--description why --values a.yaml":  {Description: "why", ValueFiles: []string{"a.yaml"}},
		"--restart-stale-pods":               {RestartStalePods: true},
		"--skip-schema-validation":           {SkipSchemaValidation: true},
		"--set a=1,b=2 --set c=3":            {Sets: []string{"a=1,b=2", "c=3"}},
	} {
		o := &applyOptions{}
		s, _, _ := startedSession(t, o, strings.Fields(args)...)
		got := s.request(s.cmd.Flags(), o.releases, s.command.fileMode()).Overrides
		if difference := gocmp.Diff(want, got); difference != "" {
			t.Errorf("%s: %s", args, difference)
		}
	}
}
