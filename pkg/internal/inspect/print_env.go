package inspect

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/helmright/helmright/pkg/internal/helmfile"
	"github.com/helmright/helmright/pkg/internal/redact"
)

// PrintEnv prints the state values that each release file sees, as YAML or as JSON.
func (in *Inspector) PrintEnv(asJSON bool) error {
	if asJSON {
		return in.forScripts().printEnvJSON(in.Files.Environments())
	}
	return in.forScripts().printEnvYAML(in.Files.Environments())
}

func (in *Inspector) printEnvYAML(environments []helmfile.Environment) (err error) {
	documents := make([]string, len(environments))
	for i, environment := range environments {
		if documents[i], err = in.maskedYAML(environment); err != nil {
			return err
		}
	}
	_, err = fmt.Fprint(in.Out, strings.Join(documents, "---\n"))
	return err
}

func (in *Inspector) printEnvJSON(environments []helmfile.Environment) error {
	node, err := in.masked(environments, redact.Placeholder)
	if err != nil {
		return err
	}
	var plain any
	if err := node.Decode(&plain); err != nil {
		return err
	}
	encoder := json.NewEncoder(in.Out)
	encoder.SetIndent("", "  ")
	return encoder.Encode(plain)
}
