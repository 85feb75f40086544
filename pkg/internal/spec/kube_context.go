package spec

import "context"

type kubeContextKey struct{}

// WithKubeContext names the context of the kubeconfig that programs and secret references are to use. "" is the current one.
func WithKubeContext(ctx context.Context, name string) context.Context {
	return context.WithValue(ctx, kubeContextKey{}, name)
}

// KubeContext returns the name that WithKubeContext set, or else "".
func KubeContext(ctx context.Context) string {
	name, _ := ctx.Value(kubeContextKey{}).(string)
	return name
}
