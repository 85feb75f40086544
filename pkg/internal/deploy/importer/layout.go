package importer

import (
	"bytes"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/helmright/helmright/pkg/internal/helmfile/generate"
	"github.com/helmright/helmright/pkg/internal/source/charts"
)

// layout gives each release's files their place in the folder.
type layout struct {
	generate.Project
	// saved holds the charts that have a folder, by its path.
	saved map[string][]charts.File
}

// add must follow the examination of all releases, so that the masker knows every Secret.
func (l *layout) add(r *release) {
	entry := generate.Release{Name: r.id.Name, Namespace: r.id.Namespace, Set: r.values.set}
	if r.repository != nil {
		entry.Chart, entry.Version = r.repository.Name+"/"+r.row.Chart, r.row.Version
		l.declare(r)
	} else {
		entry.Chart = "./" + l.save(r)
	}
	r.row.Chart = entry.Chart
	if r.values.text != nil {
		r.row.Values = path.Join("values", r.id.Namespace, r.id.Name+".yaml")
		entry.Values = []string{r.row.Values}
		private := l.addValuesFile(r, r.row.Values, r.values.text, r.private)
		if private && len(entry.Set) > 0 {
			l.Private = true
			r.warnf("%s repeats some of its numbers under set, so only you can read that file too", generate.FileName)
		}
	}
	l.Releases = append(l.Releases, entry)
}

func (l *layout) addValuesFile(r *release, path string, text []byte, private bool) bool {
	private = private || r.Masker.Mask(string(text)) != string(text)
	if private {
		r.warnf("%s holds secret values in plain text, so only you can read it; encrypt or replace them before you commit it", path)
	}
	l.Files = append(l.Files, generate.File{Path: path, Data: text, Private: private})
	return private
}

// save gives the folder of a chart's copy. Releases of one chart share it, and another of the same name and version gets its own.
func (l *layout) save(r *release) string {
	first := path.Join("charts", r.chart.Name+"-"+r.chart.Version)
	folder := first
	for n := 2; l.saved[folder] != nil; n++ {
		if slices.EqualFunc(l.saved[folder], r.chart.Files, func(a, b charts.File) bool {
			return a.Name == b.Name && bytes.Equal(a.Data, b.Data)
		}) {
			return folder
		}
		folder = fmt.Sprintf("%s-%d", first, n)
	}
	l.saved[folder] = r.chart.Files
	for _, file := range r.chart.Files {
		// `helm upgrade --reuse-values` moves the user's values in among the chart's own.
		if file.Name == "values.yaml" {
			l.addValuesFile(r, path.Join(folder, file.Name), file.Data, false)
		} else {
			l.Files = append(l.Files, generate.File{Path: path.Join(folder, file.Name), Data: file.Data})
		}
	}
	return folder
}

// declare adds the release's repository, without its credentials.
func (l *layout) declare(r *release) {
	from := *r.repository
	// A declaration would hide Helm's, which has what it takes to get in.
	if from.Username+from.Password+from.CAFile+from.CertFile != "" || from.SkipTLSVerify {
		r.warnf("the file does not declare repository %s, whose login or TLS settings are in Helm's list; declare it to use the file elsewhere",
			from.Name)
		return
	}
	if address, err := url.Parse(from.URL); err == nil && address.User != nil && strings.HasPrefix(address.Scheme, "http") {
		address.User = nil
		from.URL = address.String()
		variable := strings.ToUpper(strings.ReplaceAll(from.Name, "-", "_"))
		r.warnf("the login of repository %s is not in the file; set %s_USERNAME and %[2]s_PASSWORD", from.Name, variable)
	}
	entry := generate.Repository{Name: from.Name, URL: from.URL, OCI: from.OCI, PlainHTTP: from.PlainHTTP}
	if !slices.Contains(l.Repositories, entry) {
		l.Repositories = append(l.Repositories, entry)
	}
}
