package check

import (
	"github.com/helmright/helmright/pkg/internal/deploy/plan"
	"github.com/helmright/helmright/pkg/internal/phrase"
)

// Unencrypted judges a plan that is about to be saved without a key. holders names the releases of which it would hold a secret.
func Unencrypted(holders []string) []plan.Finding {
	if len(holders) == 0 {
		return nil
	}
	return []plan.Finding{{
		Rule: "plain-secret", Level: plan.StopRun,
		Message: "it would hold secrets of " + phrase.List(holders, namesShown) + " in plain text",
		Hint:    "encrypt it with --encrypt-to and an age public key, which `age-keygen` makes",
	}}
}
