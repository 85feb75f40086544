package query

import (
	"cmp"
	"slices"
	"strings"

	"github.com/helmright/helmright/pkg/internal/deploy/objects"
	"github.com/helmright/helmright/pkg/internal/deploy/plan"
	"github.com/helmright/helmright/pkg/internal/helm/storage"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/spec"
	"github.com/helmright/helmright/pkg/report"
)

// deployment describes a release's newest revision, from its record alone.
func (q *Querier) deployment(step plan.Step, history *storage.History) (report.Deployment, error) {
	if history.Status.Gone() {
		return report.Deployment{}, nil
	}
	client, err := q.Clients(step.Declared.Context)
	if err != nil {
		return report.Deployment{}, err
	}
	client.LearnStoredSecrets(history, nil)
	record := history.Newest()
	by := record.Provenance()
	found := report.Deployment{
		AppVersion: record.Chart.Metadata.AppVersion, Time: record.Info.LastDeployed.Time.UTC(), User: by.User, Commit: by.Commit,
	}
	parsed, err := manifest.Parse(record.Manifest)
	q.Masker.AddObjects(parsed)
	for _, object := range parsed {
		found.Running = append(found.Running, objects.Containers(object)...)
	}
	return found, err
}

// PrintImages prints a table of the containers' images, with a column for each environment.
func (q *Querier) PrintImages(statuses *Statuses) {
	type container struct{ release, object, name string }
	var environments []string
	var containers []container
	images := map[container]map[string][]string{}
	several := slices.ContainsFunc(statuses.Releases, func(row report.Release) bool {
		return row.Environment != statuses.Releases[0].Environment
	})
	for _, row := range statuses.Releases {
		if !slices.Contains(environments, row.Environment) {
			environments = append(environments, row.Environment)
		}
		// Environments often differ in their namespaces.
		release := row.Name
		if !several {
			release = spec.ID{Namespace: row.Namespace, Name: row.Name}.String()
		}
		masker := q.Masker.For(row.Name)
		for _, running := range row.Running {
			key := container{release, running.Kind + " " + masker.MaskName(running.Name), running.Container}
			if images[key] == nil {
				images[key] = map[string][]string{}
				containers = append(containers, key)
			}
			if image := masker.Mask(running.Image); !slices.Contains(images[key][row.Environment], image) {
				images[key][row.Environment] = append(images[key][row.Environment], image)
			}
		}
	}
	header := []string{"RELEASE", "OBJECT", "CONTAINER", "IMAGE"}
	if several {
		header = append(header[:3], environments...)
	}
	rows := make([][]string, len(containers))
	for i, key := range containers {
		rows[i] = []string{key.release, key.object, key.name}
		for _, environment := range environments {
			rows[i] = append(rows[i], cmp.Or(strings.Join(images[key][environment], ","), "-"))
		}
	}
	q.Console.Table(header, rows)
}
