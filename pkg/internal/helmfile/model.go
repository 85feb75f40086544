package helmfile

import (
	"cmp"
	"fmt"
)

// Model names the language model that helmfile's doctor would ask. It counts once it has both fields.
type Model struct {
	Name, APIKey string
}

// refuseModel keeps a pipeline from passing a review by a model that never took place.
func (f *file) refuseModel() error {
	written, _ := f.doc.LLM.(map[string]any)
	name, _ := written["model"].(string)
	key, _ := written["apiKey"].(string)
	f.run.Mask(key)
	if given := f.run.Overrides.Model; given == nil || cmp.Or(given.Name, name) == "" || cmp.Or(given.APIKey, key) == "" {
		return nil
	}
	return fmt.Errorf("a language model is configured, but helmright asks none, so nothing would be reviewed; "+
		"use `helmright diff`, or remove the --llm flags, the HELMFILE_LLM variables and the `llm` key of %s", f.name())
}
