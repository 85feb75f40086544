package kubeconfig

import (
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"k8s.io/client-go/tools/clientcmd"
)

// twoFiles sets a KUBECONFIG of two files. The current context is "sandbox", and the second file has "shop production".
func twoFiles(t *testing.T) (files *Files, second string) {
	t.Helper()
	dir := t.TempDir()
	first := filepath.Join(dir, "first")
	second = filepath.Join(dir, "second")
	for path, text := range map[string]string{
		first:  "{apiVersion: v1, kind: Config, current-context: sandbox, contexts: [{name: sandbox, context: {cluster: a}}]}",
		second: "{apiVersion: v1, kind: Config, contexts: [{name: shop production, context: {cluster: b}}]}",
	} {
		if err := os.WriteFile(path, []byte("# A kubeconfig.\n"+text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("KUBECONFIG", first+string(filepath.ListSeparator)+second)
	t.Setenv(helmContextVariable, "")
	t.Setenv("TMPDIR", t.TempDir())
	return &Files{Explicit: func() string { return "" }}, second
}

func TestProgramTakesTheContextAsItsCurrentOne(t *testing.T) {
	files, _ := twoFiles(t)
	for context, want := range map[string]string{"shop production": "shop production", "": "sandbox", "absent": "sandbox"} {
		variables, err := files.Environ(context)
		if err != nil || len(variables) != 1 {
			t.Fatal(variables, err)
		}
		rules := clientcmd.ClientConfigLoadingRules{Precedence: filepath.SplitList(strings.TrimPrefix(variables[0], "KUBECONFIG="))}
		seen, err := rules.Load()
		if err != nil || seen.CurrentContext != want || len(seen.Contexts) != 2 {
			t.Errorf("for %q a program sees %+v (%v)", context, seen, err)
		}
	}
	if current := files.Current(); current != "sandbox" || !files.HasSeveralContexts() {
		t.Errorf("the user's kubeconfig now has the current context %q", current)
	}
	err := files.Close()
	if left, _ := os.ReadDir(os.TempDir()); err != nil || len(left) > 0 {
		t.Errorf("%v is left behind (%v)", left, err)
	}
}

func TestHelmsVariableFollowsTheContext(t *testing.T) {
	files, _ := twoFiles(t)
	t.Setenv(helmContextVariable, "shop production")
	if variables, err := files.Environ("sandbox"); err != nil || !slices.Contains(variables, "HELM_KUBECONTEXT=sandbox") {
		t.Error(variables, err)
	}
}

func TestReferenceGetsTheContextAndItsFile(t *testing.T) {
	files, second := twoFiles(t)
	const plain = "k8s://v1/Secret/shop/login"
	pointed := plain + "?kubeConfigPath=" + url.QueryEscape(second) + "&kubeContext=shop%20production"
	for _, c := range []struct{ ref, context, want string }{
		{plain, "shop production", pointed},
		{plain + "#/password", "shop production", pointed + "#/password"},
		{plain + "?kubeContext=shop%20production", "sandbox", pointed},
		{plain, "absent", plain},
		{plain + "?inCluster", "sandbox", plain + "?inCluster"},
		{plain + "?kubeConfigPath=own", "sandbox", plain + "?kubeConfigPath=own"},
		{"vault://a/b", "sandbox", "vault://a/b"},
	} {
		if got := files.Reference(c.ref, c.context); got != c.want {
			t.Errorf("%s in %s gives %s, want %s", c.ref, c.context, got, c.want)
		}
	}
}
