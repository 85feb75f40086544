package testcluster

import (
	"strings"
	"testing"
)

func TestMissingServersNameTheCure(t *testing.T) {
	t.Setenv("KUBEBUILDER_ASSETS", t.TempDir())
	if _, err := Start(); err == nil || !strings.Contains(err.Error(), "make test") {
		t.Errorf("Start() = %v, want an error that names make test", err)
	}
}
