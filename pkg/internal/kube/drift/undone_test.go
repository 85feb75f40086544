package drift

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/helmright/helmright/pkg/internal/kube/managed"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// edited describes an object by its spec. held gives, for each field manager, its fields of the spec in the server's notation.
type edited struct {
	kind, stored, wanted, live string
	held                       map[string]string
}

func (e edited) object(t *testing.T, fields string) manifest.Object {
	t.Helper()
	head := map[string]string{"": "apps/v1, kind: Deployment", "Widget": "example.test/v1, kind: Widget"}[e.kind]
	var managers []string
	for manager, held := range e.held {
		managers = append(managers, fmt.Sprintf("{manager: %s, operation: Update, fieldsV1: {'f:spec': %s}}", manager, held))
	}
	objects, err := manifest.Parse(fmt.Sprintf("{apiVersion: %s, metadata: {name: web, managedFields: [%s]}, spec: %s}",
		head, strings.Join(managers, ", "), fields))
	if err != nil {
		t.Fatal(err)
	}
	return objects[0]
}

func inPod(fields string) string     { return "{template: {spec: {" + fields + "}}}" }
func heldInPod(fields string) string { return "{'f:template': {'f:spec': {" + fields + "}}}" }
func inMain(fields string) string    { return inPod("containers: [{name: main, " + fields + "}]") }

func heldInMain(fields string) string {
	return heldInPod(`'f:containers': {'k:{"name":"main"}': {` + fields + "}}")
}

func describe(edits []Edit) string {
	var texts []string
	for _, edit := range edits {
		field := strings.NewReplacer("spec.template.spec.", "", `containers[name="main"].`, "").Replace(edit.Field())
		texts = append(texts, strings.TrimSpace(field+" "+edit.Manager))
	}
	return strings.Join(texts, "; ")
}

const heldVariable = `'f:env': {'.': {}, 'k:{"name":"A"}': {'.': {}, 'f:name': {}}}`

var (
	hotfix = edited{
		stored: inMain("image: one"), wanted: inMain("image: one"), live: inMain("image: mended"),
		held: map[string]string{"helm": heldInMain("'f:name': {}"), "kubectl-set": heldInMain("'f:image': {}")},
	}
	variable = edited{
		stored: inMain(""), wanted: inMain(""), live: inMain("env: [{name: A}]"),
		held: map[string]string{"helm": heldInMain("'f:name': {}"), "kubectl-set": heldInMain(heldVariable)},
	}
	toleration = edited{
		stored: inPod("tolerations: [{key: a}]"), wanted: inPod("tolerations: [{key: a}]"), live: inPod("tolerations: [{key: a}, {key: b}]"),
		held: map[string]string{"k9s": heldInPod("'f:tolerations': {}")},
	}
	noCommand = edited{
		stored: inMain("command: [a]"), wanted: inMain("command: [a]"), live: inMain(""),
		held: map[string]string{"helm": heldInMain("'f:name': {}")},
	}
	resized = edited{kind: "Widget", stored: "{size: 1}", wanted: "{size: 1}", live: "{size: 9}",
		held: map[string]string{"bot": "{'f:size': {}}"}}
)

func (e edited) wanting(wanted string) edited {
	e.wanted = wanted
	return e
}

func (e edited) heldBy(manager, fields string) edited {
	e.held = map[string]string{manager: fields}
	return e
}

func TestUndone(t *testing.T) {
	for name, c := range map[string]struct {
		edited
		write Write
		want  string
	}{
		"a hotfix":                     {edited: hotfix, want: "image kubectl-set"},
		"the chart has taken it up":    {edited: hotfix.wanting(inMain("image: mended"))},
		"the chart wants a third":      {edited: hotfix.wanting(inMain("image: two")), want: "image kubectl-set"},
		"a webhook's":                  {edited: hotfix.heldBy("helm", heldInMain("'f:image': {}"))},
		"ignored":                      {edited: hotfix, write: Write{Rules: []spec.DriftRule{{Path: "spec.template"}}}},
		"a conflict fails the write":   {edited: hotfix, write: Write{ServerSide: true, YieldsToOthers: true}},
		"an addition stays":            {edited: variable},
		"but not in a repair":          {edited: variable, write: Write{Repairs: true}, want: `env[name="A"] kubectl-set`},
		"nor under force":              {edited: variable, write: Write{Replaces: true}, want: `env[name="A"] kubectl-set`},
		"nor under a null":             {edited: variable.wanting(inMain("env: null")), want: `env[name="A"] kubectl-set`},
		"a list that is written whole": {edited: toleration, want: "tolerations k9s"},
		"a removed field":              {edited: noCommand, want: "command"},
		"which may never have come":    {edited: noCommand, write: Write{Partial: true}},
		"a field that was dropped":     {edited: noCommand.heldBy("helm", heldInMain("'f:command': {}"))},
		"a custom resource":            {edited: resized, want: "spec.size bot"},
		"merged two ways":              {edited: resized, write: Write{TwoWay: true}},
		"in a field that changes":      {edited: resized.wanting("{size: 2}"), write: Write{TwoWay: true}, want: "spec.size bot"},
	} {
		write := c.write
		write.Manager = "helm"
		write.Stored, write.Wanted = c.object(t, c.stored), c.object(t, c.wanted)
		if got := describe(Undone(write, c.object(t, c.live).Body)); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestAdditions(t *testing.T) {
	byHand := func(live, held string) edited { return edited{stored: "{}", live: live}.heldBy("kubectl", held) }
	for name, c := range map[string]struct {
		edited
		drift, kept string
	}{
		"a variable":     {edited: variable, drift: `env[name="A"] kubectl-set`},
		"a controller's": {edited: variable.heldBy("injector", heldInMain(heldVariable))},
		"a changed one":  {edited: hotfix},
		"a toleration":   {edited: toleration, drift: "tolerations k9s"},
		"a pause":        {edited: byHand("{paused: true}", "{'f:paused': {}}"), drift: "spec.paused kubectl"},
		"replicas":       {edited: byHand("{replicas: 3}", "{'f:replicas': {}}")},
		"a default":      {edited: byHand("{strategy: {type: RollingUpdate}}", "{'f:strategy': {'f:type': {}}}")},
		"no default":     {edited: byHand("{strategy: {type: Recreate}}", "{'f:strategy': {'f:type': {}}}"), drift: "spec.strategy kubectl"},
		"a fixed field":  {edited: byHand("{serviceName: a}", "{'f:serviceName': {}}"), kept: "spec.serviceName kubectl"},
		"a restart": {edited: edited{stored: "{template: {}}",
			live: "{template: {metadata: {annotations: {" + manifest.RestartedAt + ": now}}}}"}.
			heldBy("kubectl-rollout", "{'f:template': {'f:metadata': {'f:annotations': {'f:"+manifest.RestartedAt+"': {}}}}}")},
		"no workload": {edited: edited{kind: "Widget", stored: "{}", live: "{size: 9}"}.heldBy("k9s", "{'f:size': {}}"), kept: "spec.size k9s"},
	} {
		additions := Additions(c.object(t, c.stored), c.object(t, c.live).Body, nil)
		var kept []Edit
		for _, addition := range additions {
			if !addition.IsDrift {
				kept = append(kept, addition.Edit)
			}
		}
		if drifted := describe(AddedDrift(additions)); drifted != c.drift || describe(kept) != c.kept {
			t.Errorf("%s: drift %q and kept %q, want %q and %q", name, drifted, describe(kept), c.drift, c.kept)
		}
	}
}

func TestRemovingLeavesTheListThatOthersShare(t *testing.T) {
	stored := variable.object(t, variable.stored)
	additions := AddedDrift(Additions(stored, variable.object(t, variable.live).Body, nil))
	before, after := Removing(additions, stored.Body, stored.Body)
	list := additions[0].Path[:len(additions[0].Path)-1]
	var got []string
	for _, body := range []map[string]any{before, after, stored.Body} {
		value, _ := managed.Lookup(body, list)
		text, _ := json.Marshal(value)
		got = append(got, string(text))
	}
	if want := `[{"name":"A"}] [] null`; strings.Join(got, " ") != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
