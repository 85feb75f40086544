package command

import "github.com/spf13/pflag"

// skipSecretsFlag belongs only to commands that reach no cluster. The session looks it up by name.
const skipSecretsFlag = "skip-secrets"

func addSkipSecretsFlag(flags *pflag.FlagSet) {
	flags.Bool(skipSecretsFlag, false, "read no secret and decrypt nothing; each secret value is a placeholder")
}

// skipsSecrets reports whether the run was given --skip-secrets, and whether its command has that flag.
func (s *session) skipsSecrets() (given, offered bool) {
	if s.cmd == nil {
		return false, false
	}
	given, err := s.cmd.Flags().GetBool(skipSecretsFlag)
	return given, err == nil
}
