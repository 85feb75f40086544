package kube

import (
	"context"
	"strconv"
	"strings"
)

type unknownFieldsKey struct{}

// WithUnknownFields tells report of each field that the server drops from a write made with ctx.
// If report returns true, the server's warning is not logged.
func WithUnknownFields(ctx context.Context, report func(path string) bool) context.Context {
	return context.WithValue(ctx, unknownFieldsKey{}, report)
}

// reportUnknownField reports whether a warning is about a dropped field, and has been dealt with.
func reportUnknownField(ctx context.Context, warning string) bool {
	report, wanted := ctx.Value(unknownFieldsKey{}).(func(string) bool)
	quoted, found := strings.CutPrefix(warning, "unknown field ")
	path, err := strconv.Unquote(quoted)
	return wanted && found && err == nil && report(path)
}
