package render

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path"
	"regexp"
	"runtime"
	"runtime/metrics"
	"slices"
	"strings"
	"sync/atomic"
	"text/template"
	"time"

	"helm.sh/helm/v3/pkg/chart"
	chart4 "helm.sh/helm/v4/pkg/chart/v2"
)

// maxNesting is how deep `tpl` may call itself. It is Helm's own limit for `include`; for `tpl`
// Helm has none, and its engine has no hook for one, nor any way to stop a render.
const maxNesting = 1000

var errEndlessNesting = errors.New("templates call each other without end")

// withinNestingLimit calls run, which executes the job's templates, unless they nest without end.
func withinNestingLimit[T any](ctx context.Context, job job, run func() (T, error)) (result T, err error) {
	type outcome struct {
		result T
		err    error
	}
	done := make(chan outcome, 1)
	go func() {
		rendering.Add(1)
		defer rendering.Add(-1)
		var last outcome
		defer func() { done <- last }()
		if mayCallItself(job) {
			(&trial{}).run(ctx, job, &last.err)
		}
		last.result, last.err = run()
	}()
	// The trial misses a loop through text that a template builds. Such a loop shows in the size of the stacks.
	watch := time.NewTicker(10 * time.Millisecond)
	defer watch.Stop()
	for overgrown := 0; overgrown < 3; {
		select {
		case last := <-done:
			return last.result, last.err
		case <-watch.C:
			if stacksAreOvergrown() {
				overgrown++
			}
		}
	}
	return result, fmt.Errorf("%w, in this release or one that was rendered beside it; look for a `tpl` that renders its own text", errEndlessNesting)
}

// rendering counts the goroutines that run templates, each of which may rightly be maxNesting deep.
var rendering atomic.Int64

// stacksAreOvergrown is true once some goroutine is several thousand template calls deep.
// During a collection, the smaller stacks that it has outgrown still count, and take as much again.
func stacksAreOvergrown() bool {
	const forOneRender, forEachGoroutine = 40 << 20, 64 << 10
	stacks := []metrics.Sample{{Name: "/memory/classes/heap/stacks:bytes"}}
	metrics.Read(stacks)
	allowed := forOneRender*int(max(rendering.Load(), 1)) + forEachGoroutine*runtime.NumGoroutine()
	return stacks[0].Value.Uint64() > uint64(allowed)
}

var tplAction = regexp.MustCompile(`\{\{[^}]*\btpl\b`)

func callsTpl(text string) bool { return strings.Contains(text, "tpl") && tplAction.MatchString(text) }

// fileCallsTpl passes over the files that are large, or that explain `tpl`, and that no chart renders.
func fileCallsTpl(name string, data []byte) bool {
	return !strings.HasPrefix(name, "crds/") && path.Ext(name) != ".md" && bytes.Contains(data, []byte("tpl")) && tplAction.Match(data)
}

// mayCallItself reports whether a value or a file, if given to `tpl`, would call `tpl` again. Few charts have one.
func mayCallItself(job job) bool { return holdsTpl(job.values) || chartHoldsTpl(job.chart) }

func chartHoldsTpl(c *chart.Chart) bool {
	return holdsTpl(c.Values) || slices.ContainsFunc(c.Dependencies(), chartHoldsTpl) ||
		slices.ContainsFunc(c.Files, func(file *chart.File) bool { return fileCallsTpl(file.Name, file.Data) })
}

func holdsTpl(value any) bool {
	switch v := value.(type) {
	case string:
		return callsTpl(v)
	case []any:
		return slices.ContainsFunc(v, holdsTpl)
	case map[string]any:
		for _, inner := range v {
			if holdsTpl(inner) {
				return true
			}
		}
	}
	return false
}

// trial is a render whose output is thrown away. Each text that calls `tpl` counts, in it, how deep it is nested.
// It is Helm 4's under either setting, as only that engine takes more functions.
type trial struct {
	// texts names each text that counts.
	texts []string
	depth int
}

// run returns if the limit holds. Otherwise it sets failure and ends the goroutine:
// an error would be wrapped at each level on its way up, which takes gigabytes.
func (t *trial) run(ctx context.Context, job job, failure *error) {
	c, err := toHelm4(job.chart)
	if err != nil {
		return
	}
	t.markChart(c)
	job.values, job.options.SkipSchemaValidation = t.markTable("", job.values), true
	// What else fails is for the real render to tell.
	_, _ = helm4{}.executeWith(ctx, job, c, template.FuncMap{
		"helmrightEnter": func(text int) string {
			if t.depth++; t.depth > maxNesting {
				*failure = fmt.Errorf("%w: `tpl` is nested more than %d deep, in %s; keep that text from rendering itself", errEndlessNesting, maxNesting, t.texts[text])
				runtime.Goexit()
			}
			return ""
		},
		"helmrightLeave": func() string { t.depth--; return "" },
	})
}

// mark has no spaces in its actions, so that `toYaml` cannot fold a line within one.
func (t *trial) mark(name, text string) string {
	t.texts = append(t.texts, name)
	return fmt.Sprintf("{{%d|helmrightEnter}}%s{{helmrightLeave}}", len(t.texts)-1, text)
}

func (t *trial) markChart(c *chart4.Chart) {
	_, prefix, _ := strings.Cut(c.ChartPath()+".", ".")
	c.Values = t.markTable(prefix, c.Values)
	for _, file := range c.Files {
		if fileCallsTpl(file.Name, file.Data) {
			file.Data = []byte(t.mark("the file "+path.Join(c.ChartFullPath(), file.Name), string(file.Data)))
		}
	}
	for _, sub := range c.Dependencies() {
		t.markChart(sub)
	}
}

func (t *trial) markTable(prefix string, table map[string]any) map[string]any {
	marked := make(map[string]any, len(table))
	for key, value := range table {
		marked[key] = t.markValue(prefix+key, value)
	}
	return marked
}

func (t *trial) markValue(name string, value any) any {
	switch v := value.(type) {
	case string:
		if callsTpl(v) {
			return t.mark("the value "+name, v)
		}
	case []any:
		marked := make([]any, len(v))
		for i, item := range v {
			marked[i] = t.markValue(name, item)
		}
		return marked
	case map[string]any:
		return t.markTable(name+".", v)
	}
	return value
}
