package report_test

import (
	"encoding/json"
	"os"
	"reflect"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/invopop/jsonschema"

	"github.com/helmright/helmright/pkg/report"
)

var enumerations = map[reflect.Type][]any{
	reflect.TypeFor[report.Action](): {report.Install, report.Upgrade, report.Recover, report.Rollback, report.Uninstall, report.Verify,
		report.None},
	reflect.TypeFor[report.Result](): {
		report.Succeeded, report.Unchanged, report.Planned, report.Failed, report.Blocked, report.Suspended, report.Cancelled,
	},
	reflect.TypeFor[report.ChangeType](): {report.Add, report.Modify, report.Remove},
	reflect.TypeFor[report.Health]():     {report.Ready, report.Progressing, report.Degraded, report.Missing},
	reflect.TypeFor[report.Difference](): {report.Same, report.Differs, report.OnlyFrom, report.OnlyTo},
}

func enumeration(goType reflect.Type) *jsonschema.Schema {
	if goType == reflect.TypeFor[report.Effects]() {
		names := &jsonschema.Schema{Type: "string"}
		for _, name := range (^report.Effects(0)).Names() {
			names.Enum = append(names.Enum, name)
		}
		return &jsonschema.Schema{Type: "array", Items: names, UniqueItems: true}
	}
	if values, ok := enumerations[goType]; ok {
		return &jsonschema.Schema{Type: "string", Enum: values}
	}
	return nil
}

func TestReportSchemaIsCurrent(t *testing.T) {
	checkSchema(t, report.Report{}, "helmright report", "../../docs/report.schema.json")
	checkSchema(t, report.Comparison{}, "helmright comparison", "../../docs/compare.schema.json")
}

func checkSchema(t *testing.T, document any, title, schemaPath string) {
	t.Helper()
	// Fields may be added within a version, so the schema allows those it does not know.
	reflector := jsonschema.Reflector{Anonymous: true, ExpandedStruct: true, AllowAdditionalProperties: true, Mapper: enumeration}
	if err := reflector.AddGoComments(reflect.TypeFor[report.Report]().PkgPath(), "."); err != nil {
		t.Fatal(err)
	}
	schema := reflector.Reflect(document)
	schema.Title = title
	schema.Properties.Value("schemaVersion").Const = report.SchemaVersion
	want, err := json.MarshalIndent(schema, "", "  ")
	if err != nil {
		t.Fatal(err)
	}
	want = append(want, '\n')
	if os.Getenv("UPDATE") == "1" {
		if err := os.WriteFile(schemaPath, want, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	got, err := os.ReadFile(schemaPath)
	if d := cmp.Diff(string(want), string(got)); d != "" || err != nil {
		t.Errorf("%s is stale (%v); run make docs\n%s", schemaPath, err, d)
	}
}
