package helmfile

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/helmright/helmright/pkg/internal/helmfile/textfile"
	"github.com/helmright/helmright/pkg/internal/helmfile/values"
)

// formerKeys says what became of the keys that only helmfile 0.x had.
var formerKeys = map[string]string{
	"charts":     "since helmfile 1.0 it is `releases`",
	"context":    "since helmfile 1.0 it is `kubeContext`",
	"tillerless": onlyHelm2, "tillerNamespace": onlyHelm2, "tls": onlyHelm2, "tlsCACert": onlyHelm2, "tlsCert": onlyHelm2, "tlsKey": onlyHelm2,
}

const onlyHelm2 = "only Helm 2 needed it, so remove it"

// isOldStyle recognises a part in the style of helmfile 0.x. helmfile 1.x refuses these, so accepting them changes no valid file.
func isOldStyle(part *textfile.Text) bool {
	lines := keyLines(part)
	return lines["environments"] > 0 && lines["releases"] > 0
}

// onlyKeys blanks every top-level block of a part but those of some keys.
// What comes before the first key stays, since it may set template variables.
func onlyKeys(part *textfile.Text, names ...string) *textfile.Text {
	var body strings.Builder
	keep := true
	for line := range strings.Lines(part.Body) {
		if name := keyOfLine(line); name != "" {
			keep = slices.Contains(names, name)
		}
		if !keep {
			line = "\n"
		}
		body.WriteString(line)
	}
	return &textfile.Text{Name: part.Name, Body: body.String(), Offset: part.Offset}
}

// renderedLater matches the paths of the fields that are rendered in any file. A list's item is "-".
var renderedLater = regexp.MustCompile(`^(?:(?:releases/-|templates/[^/]*)/` +
	`(?:name|namespace|chart|version|labels/.*|(?:needs|values|secrets|postRendererArgs)/-|\w+Template(?:/.*)?)` +
	`|helmDefaults/postRendererArgs/-)$`)

var (
	hookField = regexp.MustCompile(`^(?:releases/-/|templates/[^/]*/)?hooks/-/(?:command|args/-|kubectlApply/\w+)$`)
	// escapedAction is how a file that is rendered whole keeps an action for later. A hook is rendered only once.
	escapedAction = regexp.MustCompile("\\{\\{-?\\s*[`\"][^`\"]*\\{\\{")
)

// refuseUnrenderedActions checks a plain file in the style of helmfile 0.x, which rendered it whole.
// Its braces would otherwise be deployed as text.
func (r *run) refuseUnrenderedActions(ctx context.Context, parts []*textfile.Text) error {
	if !slices.ContainsFunc(parts, func(part *textfile.Text) bool { return isOldStyle(part) && keyLines(part)["renderedvalues"] == 0 }) {
		return nil
	}
	for _, part := range parts {
		// A syntax error is reported when the part is decoded.
		documents, _ := r.parse(ctx, part)
		for _, document := range documents {
			if node := unrenderedAction(document.YAML, ""); node != nil {
				action := values.Node{YAML: node, Text: part}
				return action.Errorf("nothing renders this template action. The file has `environments` and `releases` in one part, " +
					"as for helmfile 0.x; to convert it, rename it to end in .gotmpl or set HELMFILE_RENDER_YAML=true, " +
					"and put a `---` line between the two. If the braces are meant as text, add only that line")
			}
		}
	}
	return nil
}

// unrenderedAction returns the first scalar at or below node that holds an action which nothing renders.
func unrenderedAction(node *yaml.Node, path string) *yaml.Node {
	if node.Kind == yaml.ScalarNode {
		rendered := renderedLater.MatchString(path) || hookField.MatchString(path) && !escapedAction.MatchString(node.Value)
		if !rendered && strings.Contains(node.Value, "{{") {
			return node
		}
	}
	for i, child := range node.Content {
		below := path + "/-"
		key := node.Content[i-i%2]
		switch {
		case node.Kind != yaml.MappingNode:
		case key.Tag == "!!merge":
			below = path
		default:
			below = strings.TrimPrefix(path+"/"+key.Value, "/")
		}
		if found := unrenderedAction(child, below); found != nil {
			return found
		}
	}
	return nil
}
