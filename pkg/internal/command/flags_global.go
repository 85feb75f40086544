package command

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/helmright/helmright/pkg/internal/helmfile"
	"github.com/helmright/helmright/pkg/internal/ui"
)

// globalFlags are the flags of every command.
type globalFlags struct {
	// files says which release files to load, and which releases to select.
	files                 helmfile.Request
	environment           environmentFlag
	allowNoMatch          bool
	allowFailed           bool
	skipDeps, skipRefresh bool
	plainHTTP             bool
	// repoRetries is negative unless it was given.
	repoRetries int

	// helm is the major version of Helm whose behaviour the run has. resolve passes it on to files.Helm4.
	helm        string
	kubeconfig  string
	interactive bool

	quiet, debug   bool
	logLevel       string
	color, noColor bool
	tracing        bool
}

func (g *globalFlags) addTo(flags *pflag.FlagSet) {
	flags.StringVar(&g.kubeconfig, "kubeconfig", "", "kubeconfig to use instead of $KUBECONFIG or ~/.kube/config")
	flags.StringVar(&g.helm, "helm", "", "behave as this major `version` of Helm: 3 (default) or 4; HELMRIGHT_HELM does the same")
	flags.BoolVarP(&g.quiet, "quiet", "q", false, "print no progress, only results, warnings and errors")
	flags.BoolVar(&g.debug, "debug", false, "also print what helmright does in detail")
	flags.StringVar(&g.logLevel, "log-level", "info", "debug (as --debug), info, or warn or error (as --quiet)")
	flags.BoolVarP(&g.interactive, "interactive", "i", false, "ask before changing the cluster")
	flags.BoolVar(&g.color, "color", false, "use colour even if the output is not a terminal")
	flags.BoolVar(&g.noColor, "no-color", false, "use no colour; NO_COLOR does the same")
	flags.StringVarP(&g.files.Path, "file", "f", "",
		"release file, folder or URL, or - for standard input (default helmfile.yaml, helmfile.yaml.gotmpl or helmfile.d)")
	g.environment.value = &g.files.Environment
	flags.VarP(&g.environment, "environment", "e", `environment to use (default "default"), or stages of them such as staging,eu+us`)
	flags.StringArrayVarP(&g.files.Selectors, "selector", "l", nil,
		"select releases by `label`: name=api or tier!=db; a comma means and, a second -l means or")
	flags.StringVarP(&g.files.Namespace, "namespace", "n", "", "put every release in this namespace")
	flags.StringVar(&g.files.KubeContext, "kube-context", "", "put every release in this context of the kubeconfig")
	flags.StringVarP(&g.files.Chart, "chart", "c", "", "use this chart for every release")
	flags.StringArrayVar(&g.files.StateFiles, "state-values-file", nil, "read .Values for the release file from this `file` (repeatable)")
	flags.StringArrayVar(&g.files.StateSets, "state-values-set", nil, "set .Values for the release file: `key=value`[,key=value] (repeatable)")
	flags.StringArrayVar(&g.files.StateStrings, "state-values-set-string", nil, "as --state-values-set, but `key=value` always sets text")
	flags.BoolVar(&g.files.Sequential, "sequential-helmfiles", false, "finish each file of a folder before starting the next")
	flags.BoolVar(&g.skipDeps, "skip-deps", false, "do not fetch the dependencies of local charts")
	flags.BoolVar(&g.skipRefresh, "skip-refresh", false, "use repository indexes from the cache without asking for newer ones")
	flags.IntVar(&g.repoRetries, "repo-retries", -1,
		"how often to ask a repository again after a failure; a negative `number` leaves the default")
	flags.BoolVar(&g.allowNoMatch, "allow-no-matching-release", false,
		"exit 0 instead of 3 if no release matches, and write even if one selector matches none")
	flags.BoolVar(&g.allowFailed, "allow-failed-releases", false,
		"go on without the releases that cannot be fetched or planned, and fail at the end")
	flags.BoolVar(&g.plainHTTP, "oci-plain-http", false, "reach OCI registries without TLS")
	flags.BoolVar(&g.tracing, "otel-tracing", false, "export a trace of the run, as OpenTelemetry's OTEL_ variables say")
	addNoEffectFlags(flags, globalNoEffectFlags...)
}

// resolve completes the flags from helmfile's environment variables, and checks them.
func (g *globalFlags) resolve(flags *pflag.FlagSet) error {
	for flag, variable := range map[string]string{
		"debug": "HELMFILE_DEBUG", "quiet": "HELMFILE_QUIET", "log-level": "HELMFILE_LOG_LEVEL", "interactive": "HELMFILE_INTERACTIVE",
		"otel-tracing": "HELMFILE_OTEL_TRACING",
	} {
		if value := os.Getenv(variable); value != "" && !flags.Changed(flag) && flags.Lookup(flag).Value.Set(value) != nil {
			return fmt.Errorf("%s is %q; set it to true or false", variable, value)
		}
	}
	if value := os.Getenv("HELMFILE_REPO_RETRIES"); value != "" && g.repoRetries < 0 && flags.Lookup("repo-retries").Value.Set(value) != nil {
		return fmt.Errorf("HELMFILE_REPO_RETRIES is %q; set it to a whole number", value)
	}
	switch strings.ToLower(g.logLevel) {
	case "debug":
		g.debug = true
	case "warn", "error", "dpanic", "panic", "fatal":
		g.quiet = true
	case "info":
	default:
		return fmt.Errorf("the log level %q is not one of debug, info, warn and error", g.logLevel)
	}
	return g.resolveHelm()
}

func (g *globalFlags) resolveHelm() error {
	from, version := "--helm", g.helm
	if version == "" {
		from, version = "HELMRIGHT_HELM", os.Getenv("HELMRIGHT_HELM")
	}
	if version != "" && version != "3" && version != "4" {
		return fmt.Errorf("%s is %q; use 3 or 4", from, version)
	}
	g.files.Helm4 = version == "4" || version == "" && os.Getenv("HELMFILE_HELM4") == "1"
	return nil
}

// retries is nil where the default holds.
func (g *globalFlags) retries() *int {
	if g.repoRetries < 0 {
		return nil
	}
	return &g.repoRetries
}

func (g *globalFlags) kubeContext() string {
	return cmp.Or(g.files.KubeContext, os.Getenv("HELMFILE_KUBE_CONTEXT"))
}

// screen lets the flags overrule the environment, and the environment the terminal.
func (g *globalFlags) screen(stream io.Writer) ui.Screen {
	screen := ui.DetectScreen(stream)
	helmfileSaysNo, _ := strconv.ParseBool(os.Getenv("HELMFILE_NO_COLOR"))
	allowed := os.Getenv("NO_COLOR") == "" && !helmfileSaysNo
	screen.Color = !g.noColor && (g.color || screen.Color && allowed)
	return screen
}
