package remote

import (
	"archive/tar"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/helmright/helmright/pkg/internal/source/cache"
)

var commitID = regexp.MustCompile(`^([0-9a-f]{40}|[0-9a-f]{64})$`)

// fetchGit caches a checkout under its commit, so that a branch that has moved is never served stale.
func (f *Fetcher) fetchGit(ctx context.Context, s source, dst string) error {
	if !s.noCache {
		if _, tree, ok := f.Cache.Lookup("git " + s.URL + " " + wantedCommit(ctx, s.Download)); ok {
			return unpack(tree, dst)
		}
	}
	if err := f.get(ctx, s.Download, dst); err != nil {
		return err
	}
	commit, err := exec.CommandContext(ctx, "git", "--git-dir", filepath.Join(dst, ".git"), "rev-parse", "HEAD").Output()
	if err != nil {
		return fmt.Errorf("git rev-parse HEAD: %w", err)
	}
	// The folder's config holds the URL, with any credentials.
	if err := os.RemoveAll(filepath.Join(dst, ".git")); err != nil || s.noCache {
		return err
	}
	var tree bytes.Buffer
	writer := tar.NewWriter(&tree)
	if err := errors.Join(writer.AddFS(os.DirFS(dst)), writer.Close()); err != nil {
		return err
	}
	f.Cache.Remember("git "+s.URL+" "+strings.TrimSpace(string(commit)), cache.Record{}, tree.Bytes())
	return nil
}

// wantedCommit asks the server what the ref stands for now. It gives "" unless the answer is certain.
func wantedCommit(ctx context.Context, d Download) string {
	query, err := url.ParseQuery(d.Query)
	ref := query.Get("ref")
	if commitID.MatchString(ref) {
		return ref
	}
	if err != nil || query.Has("sshkey") {
		return ""
	}
	names := []string{"HEAD"}
	if ref != "" {
		names = []string{"refs/heads/" + ref, "refs/tags/" + ref, "refs/tags/" + ref + "^{}"}
	}
	listing, err := exec.CommandContext(ctx, "git", append([]string{"ls-remote", "--", d.URL}, names...)...).Output()
	if err != nil {
		return ""
	}
	commits := map[string]string{}
	for line := range strings.Lines(string(listing)) {
		commit, name, _ := strings.Cut(strings.TrimSpace(line), "\t")
		// An annotated tag is listed twice, the second time with its commit.
		commits[strings.TrimSuffix(name, "^{}")] = commit
	}
	if ref == "" {
		return commits["HEAD"]
	}
	branch := commits[names[0]]
	tag := commits[names[1]]
	if branch != "" && tag != "" {
		return ""
	}
	return branch + tag
}

func unpack(tree []byte, dst string) error {
	if err := os.Mkdir(dst, 0o700); err != nil {
		return err
	}
	root, err := os.OpenRoot(dst)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	reader := tar.NewReader(bytes.NewReader(tree))
	for {
		header, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = unpackEntry(root, header, reader)
		}
		if err != nil {
			return err
		}
	}
}

func unpackEntry(root *os.Root, header *tar.Header, content io.Reader) error {
	switch header.Typeflag {
	case tar.TypeDir:
		return root.MkdirAll(header.Name, 0o755)
	case tar.TypeSymlink:
		return root.Symlink(header.Linkname, header.Name)
	}
	data, err := io.ReadAll(content)
	if err != nil {
		return err
	}
	return root.WriteFile(header.Name, data, header.FileInfo().Mode().Perm())
}
