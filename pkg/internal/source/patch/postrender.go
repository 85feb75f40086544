package patch

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"github.com/helmright/helmright/pkg/internal/spec"
)

// PostRender passes a manifest through the release's postRenderer.
func PostRender(ctx context.Context, manifest string, p spec.Patches) (string, error) {
	// A relative path starts at Dir; a bare name is looked for on PATH.
	command := exec.CommandContext(ctx, p.PostRenderer, p.PostRendererArgs...)
	var complaint bytes.Buffer
	command.Dir, command.Stdin, command.Stderr, command.WaitDelay = p.Dir, strings.NewReader(manifest), &complaint, time.Second
	output, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("postRenderer %s: %w%s", p.PostRenderer, err, strings.TrimRight("\n"+complaint.String(), "\n"))
	}
	if len(bytes.TrimSpace(output)) == 0 && strings.TrimSpace(manifest) != "" {
		return "", fmt.Errorf("postRenderer %s printed nothing, which would remove every object of the release", p.PostRenderer)
	}
	return string(output), nil
}
