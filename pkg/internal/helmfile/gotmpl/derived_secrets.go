package gotmpl

import (
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// reshapers are the functions that cut, parse or re-case text. The masker would not know a secret again after one of them.
// Each is pure, and takes its text as a string.
var reshapers = strings.Fields(`upper lower title untitle swapcase snakecase camelcase kebabcase
	trim trimAll trimall trimPrefix trimSuffix trunc substr abbrev abbrevboth nospace replace wrap wrapWith
	split splitn splitList base dir ext clean osBase osDir osExt osClean
	regexFind regexFindAll regexSplit regexReplaceAll regexReplaceAllLiteral regexQuoteMeta
	mustRegexFind mustRegexFindAll mustRegexSplit mustRegexReplaceAll mustRegexReplaceAllLiteral
	fromJson mustFromJson fromYaml urlParse b64dec b32dec b32enc`)

// blank stands for a secret. It is a letter, so that it breaks no syntax, and one that has no other case.
const blank = "\u02ac"

// followingSecrets wraps a reshaper so that what it makes of a secret is masked too.
// It calls the function again with the secrets blanked out: what both results share is not secret.
// So parsing a whole document that holds one password does not make every value in it a secret.
func (e *Engine) followingSecrets(name string, function any) any {
	if e.SecretSpans == nil || !slices.Contains(reshapers, name) {
		return function
	}
	inner := reflect.ValueOf(function)
	return reflect.MakeFunc(inner.Type(), func(args []reflect.Value) []reflect.Value {
		results := inner.Call(args)
		blanked := slices.Clone(args)
		input := ""
		for i, arg := range args {
			if arg.Kind() != reflect.String {
				continue
			}
			if text := e.blankSecrets(arg.String()); text != arg.String() {
				blanked[i] = reflect.ValueOf(text)
				input = arg.String()
			}
		}
		if input != "" {
			e.maskDifference(input, results[0], callOrNothing(inner, blanked))
		}
		return results
	}).Interface()
}

// callOrNothing gives the zero Value if the function panics, as some of Sprig's do on an index past the shorter text.
func callOrNothing(function reflect.Value, args []reflect.Value) reflect.Value {
	defer func() { _ = recover() }()
	return function.Call(args)[0]
}

func (e *Engine) blankSecrets(text string) string {
	spans := e.SecretSpans(text)
	if len(spans) == 0 {
		return text
	}
	var blanked strings.Builder
	done := 0
	for _, span := range spans {
		blanked.WriteString(text[done:span[0]] + blank)
		done = span[1]
	}
	return blanked.String() + text[done:]
}

// maskDifference masks each line of result that public, the result without secrets, lacks.
func (e *Engine) maskDifference(input string, result, public reflect.Value) {
	lines, publicLines := linesOf(result, nil), linesOf(public, nil)
	known := make(map[string]bool, len(publicLines))
	for _, line := range publicLines {
		known[line] = true
	}
	for i, line := range lines {
		// A URL's scheme is no secret, and masking it would garble every other URL.
		if known[line] || known[e.blankSecrets(line)] || strings.HasPrefix(input, strings.TrimSuffix(line, ":")+"://") {
			continue
		}
		e.Mask(line)
		// The text around the secret may be YAML that is parsed away.
		if result.Kind() == reflect.String && len(lines) == len(publicLines) {
			if before, after, found := strings.Cut(publicLines[i], blank); found {
				e.Mask(strings.TrimSuffix(strings.TrimPrefix(line, before), after))
			}
		}
	}
}

// linesOf appends the lines of each string and number in a tree.
func linesOf(tree reflect.Value, lines []string) []string {
	switch tree.Kind() {
	case reflect.String:
		return append(lines, strings.Split(tree.String(), "\n")...)
	case reflect.Int:
		return append(lines, strconv.FormatInt(tree.Int(), 10))
	case reflect.Float64:
		return append(lines, strconv.FormatFloat(tree.Float(), 'f', -1, 64))
	case reflect.Interface:
		return linesOf(tree.Elem(), lines)
	case reflect.Map, reflect.Slice:
		for _, item := range tree.Seq2() {
			lines = linesOf(item, lines)
		}
	}
	return lines
}
