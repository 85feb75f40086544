package render

import (
	"encoding/json"
	"errors"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v4/pkg/chart/common"
	chart4 "helm.sh/helm/v4/pkg/chart/v2"
)

// convert copies between types of Helm 3 and Helm 4 that have the same JSON, as all in a release's record do.
func convert(from, to any) error {
	text, err := json.Marshal(from)
	if err != nil {
		return err
	}
	return json.Unmarshal(text, to)
}

// toHelm4 returns the same chart in Helm 4's types. It shares the values and the files' content.
func toHelm4(c *chart.Chart) (*chart4.Chart, error) {
	converted := &chart4.Chart{Values: c.Values, Schema: c.Schema}
	for _, file := range c.Templates {
		converted.Templates = append(converted.Templates, &common.File{Name: file.Name, Data: file.Data})
	}
	for _, file := range c.Files {
		converted.Files = append(converted.Files, &common.File{Name: file.Name, Data: file.Data})
	}
	if err := errors.Join(convert(c.Metadata, &converted.Metadata), convert(c.Lock, &converted.Lock)); err != nil {
		return nil, err
	}
	// JSON drops an empty list. Helm looks into the subcharts of a chart that has one, and not of a chart that has none.
	if c.Metadata != nil && c.Metadata.Dependencies != nil && converted.Metadata.Dependencies == nil {
		converted.Metadata.Dependencies = []*chart4.Dependency{}
	}
	for _, sub := range c.Dependencies() {
		convertedSub, err := toHelm4(sub)
		if err != nil {
			return nil, err
		}
		converted.AddDependency(convertedSub)
	}
	return converted, nil
}

// fromHelm4 undoes toHelm4.
func fromHelm4(c *chart4.Chart) (*chart.Chart, error) {
	converted := &chart.Chart{Values: c.Values, Schema: c.Schema}
	for _, file := range c.Templates {
		converted.Templates = append(converted.Templates, &chart.File{Name: file.Name, Data: file.Data})
	}
	for _, file := range c.Files {
		converted.Files = append(converted.Files, &chart.File{Name: file.Name, Data: file.Data})
	}
	if err := errors.Join(convert(c.Metadata, &converted.Metadata), convert(c.Lock, &converted.Lock)); err != nil {
		return nil, err
	}
	for _, sub := range c.Dependencies() {
		convertedSub, err := fromHelm4(sub)
		if err != nil {
			return nil, err
		}
		converted.AddDependency(convertedSub)
	}
	return converted, nil
}
