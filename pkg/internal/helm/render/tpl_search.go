package render

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
)

var (
	// tplAction matches from the start of an action to the `tpl` that it calls.
	tplAction = regexp.MustCompile(`\{\{(-\s)?[^{}]*\btpl\b`)
	// templateAction and defineAction capture a template's name.
	templateAction = regexp.MustCompile(`\{\{-?\s*template\s+"([^"]+)"`)
	defineAction   = regexp.MustCompile(`\{\{-?\s*define\s+"([^"]+)"`)
)

func callsTpl(text string) bool { return strings.Contains(text, "tpl") && tplAction.MatchString(text) }

// fileCallsTpl skips CRDs, which are large, and READMEs, which explain `tpl`. No chart renders either.
func fileCallsTpl(name string, data []byte) bool {
	return !strings.HasPrefix(name, "crds/") && path.Ext(name) != ".md" && bytes.Contains(data, []byte("tpl")) && tplAction.Match(data)
}

// mayNestTpl reports whether a text that the chart could give to `tpl` leads to `tpl` again, so that a trial render is needed.
// Such a text is a value, a file, or a string in a template. A loop through `include` does not count, as Helm limits that.
func mayNestTpl(job job) bool {
	var search tplSearch
	search.inValue(job.values)
	search.inChart(job.chart)
	return search.found || search.namedTemplatesCallTpl()
}

type tplSearch struct {
	found bool
	// called holds the names that the texts give to the `template` action.
	called    []string
	templates []*chart.File
}

func (s *tplSearch) inChart(c *chart.Chart) {
	s.inValue(c.Values)
	for _, file := range c.Files {
		s.found = s.found || fileCallsTpl(file.Name, file.Data)
	}
	for _, file := range c.Templates {
		if bytes.Contains(file.Data, []byte("tpl")) {
			s.inStringsOf(string(file.Data))
		}
	}
	s.templates = append(s.templates, c.Templates...)
	for _, sub := range c.Dependencies() {
		s.inChart(sub)
	}
}

func (s *tplSearch) inValue(value any) {
	switch v := value.(type) {
	case string:
		s.inText(v)
	case []any:
		for _, item := range v {
			s.inValue(item)
		}
	case map[string]any:
		for _, item := range v {
			s.inValue(item)
		}
	}
}

func (s *tplSearch) inText(text string) {
	if !strings.Contains(text, "{{") {
		return
	}
	s.found = s.found || callsTpl(text)
	for _, match := range templateAction.FindAllStringSubmatch(text, -1) {
		s.called = append(s.called, match[1])
	}
}

// inStringsOf searches the string constants in the actions of a template. Parsing it would cost as much as a part of the render.
func (s *tplSearch) inStringsOf(source string) {
	for source != "" {
		_, source, _ = strings.Cut(source, "{{")
		if strings.HasPrefix(strings.TrimLeft(source, "- "), "/*") {
			_, source, _ = strings.Cut(source, "*/")
			continue
		}
		for {
			at := strings.IndexAny(source, "}\"`'")
			if at < 0 {
				return
			}
			source = source[at:]
			quoted, err := strconv.QuotedPrefix(source)
			if err != nil {
				break // the end of the action
			}
			text, _ := strconv.Unquote(quoted)
			s.inText(text)
			source = source[len(quoted):]
		}
	}
}

// namedTemplatesCallTpl follows the `template` actions of the texts. It takes a definition to reach as far as the next one.
func (s *tplSearch) namedTemplatesCallTpl() bool {
	if len(s.called) == 0 {
		return false
	}
	bodies := map[string]string{}
	for _, file := range s.templates {
		if !bytes.Contains(file.Data, []byte("define")) {
			continue
		}
		end := len(file.Data)
		for _, match := range slices.Backward(defineAction.FindAllSubmatchIndex(file.Data, -1)) {
			name := string(file.Data[match[2]:match[3]])
			bodies[name] += string(file.Data[match[1]:end])
			end = match[0]
		}
	}
	for i := 0; i < len(s.called) && !s.found; i++ {
		body := bodies[s.called[i]]
		delete(bodies, s.called[i])
		s.inText(body)
	}
	return s.found
}
