package render

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path"
	"runtime"
	"runtime/metrics"
	"strings"
	"sync/atomic"
	"text/template"
	"time"

	chart4 "helm.sh/helm/v4/pkg/chart/v2"
)

// maxNesting is how deep `tpl` may call itself. It is Helm's own limit for `include`.
// Helm has no limit for `tpl` and no way to stop a render, so a chart that may nest `tpl` first gets a trial render that can be stopped.
const maxNesting = 1000

var errEndlessNesting = errors.New("templates call each other without end")

// withinNestingLimit calls run, which executes the job's templates, unless they nest without end.
func withinNestingLimit[T any](ctx context.Context, job job, run func() (T, error)) (result T, err error) {
	type outcome struct {
		result T
		err    error
	}
	done := make(chan outcome, 1)
	trialCtx, stopTrial := context.WithCancel(ctx)
	defer stopTrial()
	go func() {
		rendering.Add(1)
		defer rendering.Add(-1)
		var last outcome
		defer func() { done <- last }()
		if mayNestTpl(job) {
			(&trial{}).run(trialCtx, job, &last.err)
		}
		last.result, last.err = run()
	}()
	// The trial counts only the depth of values and files. Any other loop shows in the size of the stacks.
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
	const advice = "look for a `tpl` that renders its own text"
	return result, fmt.Errorf("%w, in this release or one that was rendered at the same time; %s", errEndlessNesting, advice)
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

// trial is a render whose output is thrown away. Each value and file that calls `tpl` counts how deep it is nested,
// and each `tpl` in a template first checks whether to stop. It always uses Helm 4's engine, as only that one takes more functions.
type trial struct {
	// texts names each text that counts.
	texts []string
	depth int
}

// run returns if the limit holds and ctx has not ended. Otherwise it sets failure and ends the goroutine,
// because an error would be wrapped at each level on its way up, which takes gigabytes.
func (t *trial) run(ctx context.Context, job job, failure *error) {
	c, err := toHelm4(job.chart)
	if err != nil {
		return
	}
	t.markChart(c)
	job.values = t.markTable("", job.values)
	job.options.SkipSchemaValidation = true
	stopOn := func(err error) string {
		if err != nil {
			*failure = err
			runtime.Goexit()
		}
		return ""
	}
	// The real render reports any other failure.
	_, _ = helm4{}.executeWith(ctx, job, c, template.FuncMap{
		"helmrightCheck": func() string { return stopOn(context.Cause(ctx)) },
		"helmrightEnter": func(text int) string { return stopOn(t.enter(text)) },
		"helmrightLeave": t.leave,
	})
	stopOn(context.Cause(ctx))
}

func (t *trial) enter(text int) error {
	t.depth++
	if t.depth <= maxNesting {
		return nil
	}
	return fmt.Errorf("%w: `tpl` is nested more than %d deep, in %s; keep that text from rendering itself",
		errEndlessNesting, maxNesting, t.texts[text])
}

func (t *trial) leave() string {
	t.depth--
	return ""
}

// mark has no spaces in its actions, so that `toYaml` cannot fold a line within one.
func (t *trial) mark(name, text string) string {
	t.texts = append(t.texts, name)
	return fmt.Sprintf("{{%d|helmrightEnter}}%s{{helmrightLeave}}", len(t.texts)-1, text)
}

func (t *trial) markChart(c *chart4.Chart) {
	_, prefix, _ := strings.Cut(c.ChartPath()+".", ".")
	c.Values = t.markTable(prefix, c.Values)
	for _, file := range c.Templates {
		if bytes.Contains(file.Data, []byte("tpl")) {
			// This also reaches the actions within string constants. The check trims white space if the action after it does.
			file.Data = tplAction.ReplaceAll(file.Data, []byte("{{${1}helmrightCheck}}$0"))
		}
	}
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
