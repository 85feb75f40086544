package charts

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// entry is the little that is needed of one version in a repository's index.
type entry struct {
	Chart   string
	Version string
	// Digest is a SHA-256 in hex, or empty.
	Digest string
	URL    string
}

// catalog is an index, by the charts' names.
type catalog map[string]*listing

type listing struct {
	entries  []entry
	versions versionList
}

// condenseIndex turns an index into the form that is cached: a line of tab-separated fields for each entry.
func condenseIndex(index []byte) ([]byte, error) {
	entries, err := parseIndex(bytes.TrimPrefix(index, []byte("\uFEFF")))
	if err != nil {
		return nil, fmt.Errorf("not the index of a chart repository: %w", err)
	}
	var condensed bytes.Buffer
	for _, e := range entries {
		fields := []string{e.Chart, e.Version, sha256Only(e.Digest), e.URL}
		if e.Version != "" && e.URL != "" && !strings.ContainsAny(e.Chart+e.Version+e.URL, "\t\n") {
			condensed.WriteString(strings.Join(fields, "\t"))
			condensed.WriteByte('\n')
		}
	}
	return condensed.Bytes(), nil
}

func sha256Only(digest string) string {
	digest = strings.ToLower(strings.TrimPrefix(digest, "sha256:"))
	if len(digest) != 64 || strings.Trim(digest, "0123456789abcdef") != "" {
		return ""
	}
	return digest
}

// parseIndex reads an index in any form of YAML or JSON.
func parseIndex(text []byte) ([]entry, error) {
	var index struct {
		APIVersion string `json:"apiVersion" yaml:"apiVersion"`
		Entries    map[string][]struct {
			Version, Digest string
			URLs            []string
		}
	}
	unmarshal := yaml.Unmarshal
	if json.Valid(text) {
		unmarshal = json.Unmarshal
	}
	if err := unmarshal(text, &index); err != nil {
		return nil, err
	}
	if index.APIVersion == "" && index.Entries == nil {
		return nil, errors.New("it has neither apiVersion nor entries")
	}
	var entries []entry
	for _, name := range slices.Sorted(maps.Keys(index.Entries)) {
		for _, version := range index.Entries[name] {
			e := entry{Chart: name, Version: version.Version, Digest: version.Digest}
			if len(version.URLs) > 0 {
				e.URL = version.URLs[0]
			}
			entries = append(entries, e)
		}
	}
	return entries, nil
}

func readCatalog(condensed []byte) catalog {
	c := catalog{}
	for line := range strings.Lines(string(condensed)) {
		var e entry
		e.Chart, line, _ = strings.Cut(strings.TrimSuffix(line, "\n"), "\t")
		e.Version, line, _ = strings.Cut(line, "\t")
		e.Digest, e.URL, _ = strings.Cut(line, "\t")
		l := c[e.Chart]
		if l == nil {
			l = &listing{}
			c[e.Chart] = l
		}
		l.entries = append(l.entries, e)
		l.versions.names = append(l.versions.names, e.Version)
	}
	return c
}

func (c catalog) find(name, wanted string, devel bool) (entry, error) {
	l := c[name]
	if len(c) == 0 {
		return entry{}, errors.New("it has no charts")
	}
	if l == nil {
		return entry{}, fmt.Errorf("it has no chart %q (nearest: %s)", name, strings.Join(nearestNames(slices.Collect(maps.Keys(c)), name), ", "))
	}
	version, err := l.versions.pick(wanted, devel)
	if err != nil {
		return entry{}, err
	}
	return l.entries[slices.Index(l.versions.names, version)], nil
}
