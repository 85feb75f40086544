package inspect

import (
	"encoding/json"
	"errors"
	"os"
	"reflect"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/invopop/jsonschema"
)

func TestOutdatedSchemaIsCurrent(t *testing.T) {
	const path = "../../../docs/outdated.schema.json"
	reflector := jsonschema.Reflector{Anonymous: true, DoNotReference: true, AllowAdditionalProperties: true}
	commentsErr := reflector.AddGoComments(reflect.TypeFor[OutdatedRelease]().PkgPath(), ".")
	schema := reflector.Reflect([]OutdatedRelease{})
	schema.Title = "helmright outdated"
	want, err := json.MarshalIndent(schema, "", "  ")
	want = append(want, '\n')
	if err == nil && os.Getenv("UPDATE") == "1" {
		err = os.WriteFile(path, want, 0o600)
	}
	got, readErr := os.ReadFile(path)
	err = errors.Join(commentsErr, err, readErr)
	if diff := cmp.Diff(string(want), string(got)); diff != "" || err != nil {
		t.Errorf("the schema is stale (%v); run make docs\n%s", err, diff)
	}
}
