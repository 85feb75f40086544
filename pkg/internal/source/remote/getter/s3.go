package getter

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/url"
	"os"
	"strings"

	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go/logging"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/helmright/helmright/pkg/internal/source/remote"
)

// getS3Object serves s3://bucket/key, a form that go-getter lacks: it wants the endpoint's URL.
func getS3Object(ctx context.Context, d remote.Download, dst string) error {
	query, err := url.ParseQuery(d.Query)
	if err != nil {
		return err
	}
	settings, err := config.LoadDefaultConfig(ctx, config.WithLogger(logging.Nop{}))
	if err != nil {
		return err
	}
	bucket, key, _ := strings.Cut(strings.TrimPrefix(d.URL, "s3://"), "/")
	input := &s3.GetObjectInput{Bucket: &bucket, Key: &key}
	if query.Has("version") {
		input.VersionId = new(query.Get("version"))
	}
	settings.Region = cmp.Or(query.Get("region"), settings.Region, "us-east-1")
	object, err := s3.NewFromConfig(settings).GetObject(ctx, input)
	if refusal, ok := errors.AsType[*smithyhttp.ResponseError](err); ok {
		if region := refusal.Response.Header.Get("X-Amz-Bucket-Region"); region != "" && region != settings.Region {
			settings.Region = region
			object, err = s3.NewFromConfig(settings).GetObject(ctx, input)
		}
	}
	if err != nil {
		return err
	}
	defer func() { _ = object.Body.Close() }()
	file, err := os.Create(dst)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, object.Body)
	return errors.Join(err, file.Close())
}
