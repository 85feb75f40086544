package command

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"filippo.io/age"
	"github.com/spf13/pflag"

	"github.com/helmright/helmright/pkg/internal/deploy"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// The flags that do not change what a saved plan does.
var (
	flagsToShowPlan = strings.Fields(`plan identity environment kubeconfig detailed-exitcode deadline otel-tracing
		report report-file quiet debug log-level color no-color
		context output suppress suppress-secrets show-secrets strip-trailing-cr skip-diff-on-install suppress-diff`)
	flagsToRunPlan = strings.Fields(`kube-context interactive concurrency repo-retries protect-data allow-data-loss
		fail-fast preflight pending-grace lock-timeout`)
)

// planFlags name a saved plan to read.
type planFlags struct {
	file, identityFile string
}

func (o *planFlags) addTo(flags *pflag.FlagSet, verb string) {
	flags.StringVar(&o.file, "plan", "", verb+" the plan that diff --out saved in this `file`, and read no release file")
	flags.StringVar(&o.identityFile, "identity", "", "`file` with the age key that opens the plan (default: the key in $HELMRIGHT_AGE_KEY)")
}

// open reads the plan, or gives nil if none is named. It refuses all flags but the allowed ones.
func (o *planFlags) open(s *session, allowed []string) (*deploy.SavedPlan, error) {
	switch {
	case o.file == "" && s.cmd.Flags().Changed("plan"):
		return nil, errors.New("--plan is empty; name the file that `helmright diff --out` saved")
	case o.file == "" && o.identityFile != "":
		return nil, errors.New("--identity opens an encrypted plan; give that with --plan")
	case o.file == "":
		return nil, nil
	}
	identities, err := o.identities()
	if err := errors.Join(checkFlagsWithPlan(s.cmd.Flags(), allowed), err); err != nil {
		return nil, err
	}
	s.warnOfNoEffect()
	saved, err := deploy.OpenPlan(o.file, identities)
	if err != nil {
		return nil, err
	}
	if asked := s.global.files.Environment; asked != "" && asked != saved.Environment() {
		// The argument may be the pattern that the plan was made with.
		if names, err := spec.ParseStages(asked, saved.Environments()); err != nil || spec.JoinStages(names) != saved.Environment() {
			return nil, fmt.Errorf("%s is a plan for environment %s, not %s", o.file, saved.Environment(), asked)
		}
	}
	return saved, nil
}

func checkFlagsWithPlan(flags *pflag.FlagSet, allowed []string) error {
	var errs []error
	flags.Visit(func(flag *pflag.Flag) {
		if !slices.Contains(allowed, flag.Name) && flag.Annotations[noEffectReason] == nil {
			errs = append(errs, fmt.Errorf("--%s cannot change a saved plan; give it to `helmright diff --out` instead", flag.Name))
		}
	})
	return errors.Join(errs...)
}

func (o *planFlags) identities() ([]age.Identity, error) {
	origin, keys := "HELMRIGHT_AGE_KEY", os.Getenv("HELMRIGHT_AGE_KEY")
	if strings.Contains(strings.ToUpper(o.identityFile), "AGE-SECRET-KEY-") {
		return nil, errors.New("--identity takes the path of a file; give the key itself in HELMRIGHT_AGE_KEY")
	}
	if o.identityFile != "" {
		content, err := os.ReadFile(o.identityFile)
		if err != nil {
			return nil, fmt.Errorf("--identity: %w", err)
		}
		origin, keys = o.identityFile, string(content)
	} else if keys == "" {
		return nil, nil
	}
	identities, err := age.ParseIdentities(strings.NewReader(keys))
	if err != nil {
		return nil, fmt.Errorf("%s holds no age private key, as age-keygen writes it", origin)
	}
	return identities, nil
}
