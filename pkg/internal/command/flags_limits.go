package command

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/pflag"

	"github.com/helmright/helmright/pkg/internal/deploy"
)

const defaultLockTimeout = 15 * time.Minute

func addConcurrencyFlag(flags *pflag.FlagSet, limits *deploy.Limits) {
	flags.IntVar(&limits.Concurrency, "concurrency", 0, "most releases to work on at once; 0 is no limit")
}

func addLockFlag(flags *pflag.FlagSet, limits *deploy.Limits) {
	flags.DurationVar(&limits.LockTimeout, "lock-timeout", defaultLockTimeout, "how long to wait for another run that holds a release's Lease")
}

func addOfflineConcurrencyFlag(flags *pflag.FlagSet, limit *int) {
	flags.IntVar(limit, "concurrency", 0, "work on at most this many releases at once; 0 picks by the number of CPUs")
}

func checkLimits(limits deploy.Limits) error {
	return errors.Join(notNegative("concurrency", limits.Concurrency), notNegative("lock-timeout", limits.LockTimeout))
}

func notNegative[T int | time.Duration](flag string, value T) error {
	if value < 0 {
		return fmt.Errorf("--%s cannot be negative", flag)
	}
	return nil
}
