package charts

import (
	"fmt"
	"io/fs"
	"slices"

	"helm.sh/helm/v3/pkg/chart"
	"sigs.k8s.io/yaml"

	"github.com/helmright/helmright/pkg/internal/spec"
)

// FromRecord turns the chart that a release record keeps back into files.
// Helm stores neither subcharts nor the comments of Chart.yaml and values.yaml.
func FromRecord(stored *chart.Chart) (*Chart, error) {
	metadata, err := yaml.Marshal(stored.Metadata)
	if err != nil {
		return nil, err
	}
	files := []File{{Name: "Chart.yaml", Data: metadata}}
	if len(stored.Values) > 0 {
		values, err := yaml.Marshal(stored.Values)
		if err != nil {
			return nil, err
		}
		files = append(files, File{Name: "values.yaml", Data: values})
	}
	if len(stored.Schema) > 0 {
		files = append(files, File{Name: "values.schema.json", Data: stored.Schema})
	}
	for _, file := range slices.Concat(stored.Templates, stored.Files) {
		if file == nil || !fs.ValidPath(file.Name) {
			return nil, fmt.Errorf("%s has a file that lies outside its folder", stored.Name())
		}
		files = append(files, File{Name: file.Name, Data: file.Data})
	}
	parsed, err := parseFiles(files)
	if err != nil {
		return nil, err
	}
	return newChart(parsed)
}

// HelmRepositories lists the repositories that `helm repo add` has added.
func (r *Resolver) HelmRepositories() ([]spec.Repository, error) {
	config := r.helmConfig.load()
	return slices.Clone(config.added), config.addedErr
}
