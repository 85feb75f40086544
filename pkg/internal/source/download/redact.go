package download

import (
	"errors"
	"regexp"
	"strings"
)

var (
	userInfo = regexp.MustCompile(`(://)[^/\s"]*@`)
	// rawPassword is one with a slash that should have been escaped. A port and a path look the same, but for the digits.
	rawPassword = regexp.MustCompile(`(://)[^/\s":\[]+:[0-9]*[^0-9/\s"@?][^\s"@]*@`)
	parameter   = regexp.MustCompile(`([?&])([\w.-]+)=[^&#\s"']*`)
)

// harmless lists the query parameters that say what is fetched. Any other may be a token.
var harmless = map[string]bool{
	"ref": true, "depth": true, "cache": true, "archive": true, "checksum": true,
	"region": true, "version": true, "sparse": true, "format": true, "encode": true,
}

// Redact takes whatever may be a credential out of every URL in text.
func Redact(text string) string {
	text = rawPassword.ReplaceAllString(userInfo.ReplaceAllString(text, "$1"), "$1")
	return parameter.ReplaceAllStringFunc(text, func(pair string) string {
		name, _, _ := strings.Cut(pair, "=")
		if harmless[name[1:]] {
			return pair
		}
		return name + "=***"
	})
}

// RedactError does the same to an error's text.
func RedactError(err error) error {
	if err == nil {
		return nil
	}
	if text := Redact(err.Error()); text != err.Error() {
		return redactedError{text: text, cause: err}
	}
	return err
}

// redactedError has no Unwrap, through which the hidden text could be printed after all.
type redactedError struct {
	text  string
	cause error
}

func (e redactedError) Error() string { return e.text }

func (e redactedError) Is(target error) bool { return errors.Is(e.cause, target) }
