package deploy_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/helmright/helmright/pkg/internal/deploy"
	"github.com/helmright/helmright/pkg/internal/deploy/query"
	"github.com/helmright/helmright/pkg/internal/dev/clitest"
	"github.com/helmright/helmright/pkg/report"
)

func TestRecordsSayWhatChangedAndWhatRuns(t *testing.T) {
	e := clitest.New(t)
	e.Chart(`{apiVersion: batch/v1, kind: CronJob, metadata: {name: "{{ .Release.Name }}"}, spec: {schedule: "@daily", jobTemplate: {spec: {
  template: {spec: {restartPolicy: Never, containers: [{name: main, image: "app:{{ .Values.tag }}"}]}}}}}}`,
		`{apiVersion: v1, kind: Secret, metadata: {name: "{{ .Release.Name }}"}, stringData: {word: "Hidden-{{ .Values.tag }}-4471"}}`)
	for _, step := range [][2]string{{"one", "one"}, {"two", "one"}, {"two", "six"}} {
		e.Releases(clitest.Release("api", "values: [{tag: "+step[0]+"}]"), clitest.Release("web", "values: [{tag: "+step[1]+"}], needs: [api]"))
		e.Run(0, "apply")
	}

	var timeline []query.HistoryRow
	e.Must(json.Unmarshal([]byte(e.Run(0, "history", "--since", "1h", "--report", "json").Stdout.String()), &timeline))
	var got []string
	for _, row := range timeline {
		got = append(got, fmt.Sprint(row.Name, row.Revision, len(row.Images)))
	}
	e.Equal("releases, revisions and new images", strings.Join(got, ", "), "web2 1, api2 1, web1 0, api1 0")
	e.Equal("an empty stretch of time", e.Run(0, "history", "--since", "1ns", "--report", "json").Stdout.String(), "[]\n")
	e.Run(0, "history", "--diff", "--max", "1", "-l", "name=web").Says("app:one", "app:six", "Secret").NeverSays("Hidden-", "revision 1")

	var status report.Report
	e.Must(json.Unmarshal([]byte(e.Run(0, "status", "--output", "json").Stdout.String()), &status))
	e.Equal("what api runs", status.Releases[0].Running,
		[]report.Container{{Kind: "CronJob", Name: "api", Container: "main", Image: "app:two"}})
	e.Run(0, "status", "--images").Says("CronJob web", "app:six")

	var resumed []deploy.Result
	e.Must(json.Unmarshal([]byte(e.Run(0, "resume", "--all", "--report", "json").Stdout.String()), &resumed))
	e.Equal("the result of resume", resumed[0].Reason, "was not suspended")
}
