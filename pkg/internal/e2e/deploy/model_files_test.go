package deploy_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
)

// modelKind is a kind of object in the model test.
type modelKind struct {
	apiVersion, kind, resource string
	// body is a format for the fields after the metadata. Its arguments are as in modelObject.render.
	body string
	// compared lists the paths at which the live object must equal the render.
	compared []string
	// protected is set if helmright may keep such an object although nobody wants it.
	protected bool
}

const (
	modelClaimSpec = "{accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}"
	// The selector has the release's name in it, so a workload that moves has to be replaced.
	modelPods = "selector: {matchLabels: {app: %[1]s-%[2]s}}, template: {metadata: {labels: {app: %[1]s-%[2]s}, annotations: %[3]s}, " +
		"spec: {containers: [{name: main, image: example.test/ready, env: %[5]s}]}}"
)

var (
	modelPodPaths = []string{"spec.selector", "spec.template.metadata.annotations", "spec.template.spec.containers.env"}

	modelConfigMap   = &modelKind{"v1", "ConfigMap", "configmaps", "data: %[3]s", []string{"data"}, false}
	modelSecret      = &modelKind{"v1", "Secret", "secrets", "data: %[4]s", []string{"data"}, false}
	modelService     = &modelKind{"v1", "Service", "services", "spec: {clusterIP: None, selector: %[3]s}", []string{"spec.selector"}, false}
	modelClaim       = &modelKind{"v1", "PersistentVolumeClaim", "persistentvolumeclaims", "spec: " + modelClaimSpec + "%.0[1]s", nil, true}
	modelNamespace   = &modelKind{"v1", "Namespace", "namespaces", "spec: {}%.0[1]s", nil, true}
	modelDeployment  = &modelKind{"apps/v1", "Deployment", "deployments", "spec: {" + modelPods + "}", modelPodPaths, false}
	modelStatefulSet = &modelKind{"apps/v1", "StatefulSet", "statefulsets",
		"spec: {serviceName: %[2]s, volumeClaimTemplates: [{metadata: {name: data}, spec: " + modelClaimSpec + "}], " + modelPods + "}",
		modelPodPaths, false}
)

// modelObject is an object that the files want.
type modelObject struct {
	*modelKind
	name, release string
	// fields go into its labels and its content. The map is never changed.
	fields map[string]string
}

func (o modelObject) render() string {
	encoded := map[string]string{}
	var env []string
	for _, key := range slices.Sorted(maps.Keys(o.fields)) {
		encoded[key] = base64.StdEncoding.EncodeToString([]byte(o.fields[key]))
		env = append(env, fmt.Sprintf("{name: %s, value: %s}", key, o.fields[key]))
	}
	plain, _ := json.Marshal(o.fields)
	secret, _ := json.Marshal(encoded)
	body := fmt.Sprintf(o.body, o.release, o.name, plain, secret, "["+strings.Join(env, ", ")+"]")
	return fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: %s, labels: %s}, %s}", o.apiVersion, o.kind, o.name, plain, body)
}

// modelFiles is what the release file says at one time.
type modelFiles struct {
	releases []string
	objects  []modelObject
}

// modelEditor makes the files of one history.
type modelEditor struct {
	random *rand.Rand
	kinds  []*modelKind
	// prefix makes the names of cluster-wide objects unique.
	prefix string
	// releases and objects list each name that was ever given.
	releases, objects []string
}

func oneOf[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func (e *modelEditor) newRelease() string {
	e.releases = append(e.releases, fmt.Sprint("r", len(e.releases)))
	return e.releases[len(e.releases)-1]
}

func (e *modelEditor) newFields() map[string]string {
	fields := map[string]string{}
	for range 1 + e.random.IntN(2) {
		fields[oneOf(e.random, "a", "b", "c")] = oneOf(e.random, "small", "large")
	}
	return fields
}

func (e *modelEditor) newObject(kind *modelKind, releases []string) modelObject {
	name := fmt.Sprint("o", len(e.objects))
	if kind == modelNamespace {
		name = e.prefix + "-" + name
	}
	e.objects = append(e.objects, name)
	return modelObject{kind, name, oneOf(e.random, releases...), e.newFields()}
}

// first gives two releases that have one object of the first kind and two of any.
func (e *modelEditor) first() modelFiles {
	files := modelFiles{releases: []string{e.newRelease(), e.newRelease()}}
	for _, kind := range []*modelKind{e.kinds[0], oneOf(e.random, e.kinds...), oneOf(e.random, e.kinds...)} {
		files.objects = append(files.objects, e.newObject(kind, files.releases))
	}
	return files
}

// edit returns the files after a few edits.
func (e *modelEditor) edit(files modelFiles) modelFiles {
	files = modelFiles{slices.Clone(files.releases), slices.Clone(files.objects)}
	for range 1 + e.random.IntN(3) {
		if len(files.objects) < 2 {
			files.objects = append(files.objects, e.newObject(oneOf(e.random, e.kinds...), files.releases))
		}
		at := e.random.IntN(len(files.objects))
		object := &files.objects[at]
		switch oneOf(e.random, "add", "change", "drop", "move", "move", "move", "split", "rename", "rename", "prune") {
		case "add":
			files.objects = append(files.objects, e.newObject(oneOf(e.random, e.kinds...), files.releases))
		case "change":
			object.fields = e.newFields()
		case "drop":
			files.objects = slices.Delete(files.objects, at, at+1)
		case "move":
			others := len(files.releases) - 1
			object.release = files.releases[(slices.Index(files.releases, object.release)+1+e.random.IntN(max(others, 1)))%(others+1)]
			object.fields = e.newFields()
		case "split":
			object.release = e.newRelease()
			object.fields = e.newFields()
			files.releases = append(files.releases, object.release)
		case "rename":
			files.rename(object.release, e.newRelease())
		case "prune":
			files.prune(object.release)
		}
	}
	return files
}

func (f *modelFiles) rename(old, name string) {
	f.releases[slices.Index(f.releases, old)] = name
	for i, object := range f.objects {
		if object.release == old {
			f.objects[i].release = name
		}
	}
}

func (f *modelFiles) prune(release string) {
	if len(f.releases) > 1 {
		f.releases = slices.DeleteFunc(f.releases, func(name string) bool { return name == release })
		f.objects = slices.DeleteFunc(f.objects, func(object modelObject) bool { return object.release == release })
	}
}

func (f *modelFiles) find(name string) (modelObject, bool) {
	at := slices.IndexFunc(f.objects, func(object modelObject) bool { return object.name == name })
	if at < 0 {
		return modelObject{}, false
	}
	return f.objects[at], true
}

// entries writes the releases with random needs and options. The failing one, if there is one, has a hook that the server refuses.
func (e *modelEditor) entries(files modelFiles, failing string) []string {
	var entries []string
	need := ""
	for _, i := range e.random.Perm(len(files.releases)) {
		release := files.releases[i]
		var objects []string
		for _, object := range files.objects {
			if object.release == release {
				objects = append(objects, object.render())
			}
		}
		if release == failing {
			objects = append(objects, brokenHook(oneOf(e.random, "pre-install,pre-upgrade", "post-install,post-upgrade")))
		}
		keys := fmt.Sprintf("needs: [%s], wait: false, timeout: 60, protectData: false, rollbackOnFailure: %t, cleanupOnFail: %t",
			need, e.random.IntN(2) == 0, e.random.IntN(4) == 0)
		entries = append(entries, holds(release, keys, objects...))
		need = oneOf(e.random, need, release, release)
	}
	return entries
}

// brokenHook fails its release at the events.
func brokenHook(events string) string {
	return asHook("{apiVersion: v1, kind: ConfigMap, metadata: {name: broken}, data: {not a key: x}}", events)
}
