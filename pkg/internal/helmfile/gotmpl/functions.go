package gotmpl

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"reflect"
	"strings"
	"sync"
	"text/template"

	"github.com/Masterminds/sprig/v3"

	"github.com/helmright/helmright/pkg/internal/helmfile/textfile"
	"github.com/helmright/helmright/pkg/internal/helmfile/values"
)

// plainFunctions are those that need nothing from a render.
var plainFunctions = sync.OnceValue(func() template.FuncMap {
	functions := sprig.TxtFuncMap()
	functions["sprigGet"] = functions["get"]
	boundCounting(functions)
	maps.Copy(functions, template.FuncMap{
		"get":            get,
		"getOrNil":       getOrNil,
		"setValueAtPath": setValueAtPath,
		"required":       required,
		"fromYaml":       fromYAML,
	})
	return functions
})

// boundFunction returns the function of that name if it is one that depends on the render.
func (r *render) boundFunction(set *template.Template, name string) any {
	switch name {
	case enterFunc:
		return r.enter
	case leaveFunc:
		return r.leave
	case "include":
		return func(name string, data any) (string, error) {
			return r.nested(func(out *output) error { return set.ExecuteTemplate(out, name, data) })
		}
	case "toYaml":
		return r.toYAML
	case "tpl":
		return r.tpl
	case "env":
		return r.env
	case "requiredEnv":
		return r.requiredEnv
	case "expandenv":
		return func(text string) string { return os.Expand(text, r.env) }
	case "derivePassword":
		return r.derivePassword
	case "fetchSecretValue":
		return r.fetchSecretValue
	case "expandSecretRefs":
		return r.expandSecretRefs
	}
	return r.systemFunction(name)
}

// knownNames lets the parser refuse a function that does not exist.
var knownNames = sync.OnceValue(func() map[string]any {
	names := maps.Clone(plainFunctions())
	const builtIn = "and call html index slice js len not or print printf println urlquery eq ge gt le lt ne"
	const bound = "include tpl toYaml requiredEnv fetchSecretValue expandSecretRefs exec envExec readFile readDir readDirEntries isFile isDir"
	for _, name := range strings.Fields(builtIn + " " + bound) {
		names[name] = true
	}
	return names
})

// functions picks the few functions that a template calls. Setting up all of them would cost more than most renders.
func (r *render) functions(set *template.Template, names map[string]bool) template.FuncMap {
	functions := make(template.FuncMap, len(names))
	for name := range names {
		if function := r.boundFunction(set, name); function != nil {
			functions[name] = function
		} else if function, ok := plainFunctions()[name]; ok {
			functions[name] = r.engine.followingSecrets(name, function)
		}
	}
	return functions
}

func (r *render) tpl(body string, data any) (string, error) {
	if !strings.Contains(body, "{{") {
		return body, nil
	}
	return r.nested(func(out *output) error {
		return r.execute(out, &textfile.Text{Name: "tpl", Body: body}, func(Use) any { return data })
	})
}

func (r *render) expandSecretRefs(table map[string]any) (map[string]any, error) {
	if !r.mayReachOut() {
		return values.Clone(table), nil
	}
	return r.engine.Secrets.Expand(r.ctx, values.Clone(table), r.dir)
}

func (r *render) fetchSecretValue(ref string) (string, error) {
	if !r.mayReachOut() {
		return "", nil
	}
	return r.engine.Secrets.Fetch(r.ctx, ref, r.dir)
}

// get takes a dotted path, an optional default, and the map or struct to look in.
func get(path string, args ...any) (any, error) {
	if len(args) == 0 || len(args) > 2 {
		return nil, errors.New("it takes PATH, an optional DEFAULT, and the map to look in")
	}
	current := args[len(args)-1]
	if path == "" {
		return current, nil
	}
	for key := range strings.SplitSeq(strings.TrimSuffix(path, "."), ".") {
		var found reflect.Value
		switch container := reflect.Indirect(reflect.ValueOf(current)); {
		case container.Kind() == reflect.Map && container.Type().Key() == reflect.TypeFor[string]():
			found = container.MapIndex(reflect.ValueOf(key))
		case container.Kind() == reflect.Struct:
			found = container.FieldByName(key)
		default:
			return nil, fmt.Errorf("path %q: what should hold %q is %s, not a map", path, key, kindOf(current))
		}
		switch {
		case found.IsValid() && found.CanInterface():
			current = found.Interface()
		case len(args) == 2:
			return args[0], nil
		default:
			return nil, fmt.Errorf("path %q: there is no key %q; set it, or give a default after the path", path, key)
		}
	}
	return current, nil
}

// getOrNil, unlike get with a default, also gives nil if something on the way is not a map.
func getOrNil(path string, from any) any {
	value, _ := get(path, nil, from)
	return value
}

func kindOf(value any) string {
	if value == nil {
		return "null"
	}
	return "of the kind " + reflect.TypeOf(value).Kind().String()
}

func setValueAtPath(path string, value any, table map[string]any) (map[string]any, error) {
	keys := strings.Split(path, ".")
	parent := table
	for _, key := range keys[:len(keys)-1] {
		var ok bool
		parent, ok = parent[key].(map[string]any)
		if !ok {
			return nil, fmt.Errorf("path %q: there is no map at %q", path, key)
		}
	}
	parent[keys[len(keys)-1]] = value
	return table, nil
}

func required(message string, value any) (any, error) {
	if value == nil || value == "" {
		return nil, errors.New(message)
	}
	return value, nil
}

func (r *render) env(name string) string {
	value := os.Getenv(name)
	if r.engine.SawVariable != nil {
		r.engine.SawVariable(name, value)
	}
	return value
}

func (r *render) requiredEnv(name string) (string, error) {
	if value := r.env(name); value != "" {
		return value, nil
	}
	return "", fmt.Errorf("required env var `%s` is not set; export it", name)
}

// toYAML writes each map once if the template changes none. A parent often hands all of its values to each sub-helmfile.
func (r *render) toYAML(value any) (text string, err error) {
	table, isMap := value.(map[string]any)
	if !isMap || r.mutates {
		return marshal(value)
	}
	identity := reflect.ValueOf(table).UnsafePointer()
	text, done := r.written[identity]
	if !done {
		text, err = marshal(table)
		r.written[identity] = text
	}
	return text, err
}

func marshal(value any) (string, error) {
	if values.TooDeep(value) {
		return "", errors.New("the value nests past the limit of 1000 levels; look for a map that `set` has put inside itself")
	}
	return values.Marshal(value)
}

func fromYAML(body string) (any, error) {
	// The text may be a secret, so errors do not quote it.
	documents, err := values.Parse(&textfile.Text{Name: "its input", Body: body, Secret: true})
	if len(documents) == 0 {
		return nil, err
	}
	return documents[0].Value(values.RefuseDuplicates)
}
