package render

import (
	"os"
	"regexp"
	"testing"
)

func TestOfflineKubeVersionFollowsTheLibraries(t *testing.T) {
	module, err := os.ReadFile("../../../../go.mod")
	if err != nil {
		t.Fatal(err)
	}
	minor := regexp.MustCompile(`k8s.io/client-go v0\.(\d+)\.`).FindSubmatch(module)[1]
	if want := "v1." + string(minor) + ".0"; offlineKubeVersion != want {
		t.Errorf("offlineKubeVersion is %s; make it %s, here and in the docs", offlineKubeVersion, want)
	}
}
