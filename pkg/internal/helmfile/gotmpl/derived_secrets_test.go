package gotmpl

import (
	"strings"
	"testing"

	"github.com/helmright/helmright/pkg/internal/helmfile/textfile"
	"github.com/helmright/helmright/pkg/internal/redact"
)

func TestWhatIsMadeOfASecretIsMasked(t *testing.T) {
	for _, c := range []struct{ secret, template, want string }{
		{"s3cr3t-value", `{{ upper . }} {{ upper "public" }}`, "*** PUBLIC"},
		{"s3cr3t-value", `{{ trunc 8 . }} {{ substr 2 11 . }} {{ replace "-" "_" . }}`, "*** *** ***"},
		{"s3cr3t-value", `{{ (printf "key: %s" . | upper | fromYaml).KEY }}`, "***"},
		{"s3cr3t-value", `{{ $all := printf "{a: public, b: %s}" . | trim | fromYaml }}{{ $all.a }} {{ $all.b }}`, "public ***"},
		{"s3cr3t-value", `{{ printf "public,%s" . | splitList "," | join " " }}`, "public ***"},
		{"amqp://me:pa55word@mq.test", `{{ $u := urlParse . }}{{ $u.scheme }} {{ $u.userinfo | splitList ":" | last }}`, "amqp ***"},
		{`[{"token": "t0k3n-value"}]`, `{{ (fromJson . | first).token }}`, "***"},
		{"cGE1NXdvcmQ=", `{{ b64dec . }}`, "***"},
		{"user=pa55word", `{{ regexFind "[^=]+$" . }} {{ (split "=" .)._1 }}`, "*** ***"},
	} {
		masker := redact.New()
		masker.Add(c.secret)
		engine := &Engine{Mask: masker.Add, SecretSpans: masker.SourcedSpans}
		text, err := engine.Render(t.Context(), &textfile.Text{Name: "t", Body: c.template}, ".", func(Use) any { return c.secret })
		if err != nil {
			t.Fatal(err)
		}
		if got := masker.Mask(text.Body); got != c.want || strings.Contains(text.Body, "*") {
			t.Errorf("%s gives %q, masked as %q; want %q", c.template, text.Body, got, c.want)
		}
	}
}

func TestReshapersExist(t *testing.T) {
	for _, name := range reshapers {
		if plainFunctions()[name] == nil {
			t.Errorf("there is no function %s", name)
		}
	}
}
