// Package getter fetches remote sources with go-getter. It links cloud SDKs, so only cli imports it.
package getter

import (
	"context"
	"net/http"
	"strings"

	gogetter "github.com/hashicorp/go-getter"

	"github.com/helmright/helmright/pkg/internal/source/remote"
)

// An archive may unpack to this many files and bytes.
const (
	maxFiles = 100_000
	maxBytes = 1 << 30
)

// Get is a remote.Getter.
func Get(ctx context.Context, client *http.Client, d remote.Download, dst string) error {
	if d.Getter == "" && d.File && strings.HasPrefix(d.URL, "s3://") {
		return getS3Object(ctx, d, dst)
	}
	web := &gogetter.HttpGetter{Client: client, Netrc: true, DoNotCheckHeadFirst: true, XTerraformGetDisabled: true, MaxBytes: maxBytes}
	request := &gogetter.Client{
		Ctx: ctx, Src: d.String(), Dst: dst, Mode: gogetter.ClientModeDir,
		Decompressors: gogetter.LimitedDecompressors(maxFiles, maxBytes),
		// The library's own getters are shared, and each remembers its last client.
		Getters: map[string]gogetter.Getter{
			"git": &gogetter.GitGetter{}, "hg": &gogetter.HgGetter{}, "s3": &gogetter.S3Getter{}, "gcs": &gogetter.GCSGetter{},
			"http": web, "https": web,
		},
	}
	if d.File {
		request.Mode = gogetter.ClientModeFile
		request.Decompressors = map[string]gogetter.Decompressor{}
	}
	return request.Get()
}
