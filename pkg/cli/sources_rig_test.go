package cli_test

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"filippo.io/age"
	"github.com/getsops/sops/v3"
	"github.com/getsops/sops/v3/aes"
	sopsage "github.com/getsops/sops/v3/age"
	"github.com/getsops/sops/v3/cmd/sops/common"
	"github.com/getsops/sops/v3/config"

	"github.com/helmright/helmright/pkg/internal/dev/testrepo"
)

// machine is a project folder, an empty home folder and an environment with nothing else in it: no PATH, and no cloud's credentials.
type machine struct {
	t    *testing.T
	dir  string
	home string
	env  []string
	key  *age.X25519Identity
}

func newMachine(t *testing.T) *machine {
	t.Helper()
	t.Parallel()
	key := newKey(t)
	m := &machine{t: t, dir: filepath.Join(t.TempDir(), "my c++ project"), home: t.TempDir(), key: key}
	check(t, os.Mkdir(m.dir, 0o755))
	m.env = []string{
		asProgram + "=1", "PATH=", "HOME=" + m.home, "TMPDIR=" + m.home, "KUBECONFIG=" + filepath.Join(m.home, "none"),
		// The test cluster's library makes a folder in the system's cache as the test binary starts.
		"XDG_CACHE_HOME=" + t.TempDir(), "HELMRIGHT_CACHE_HOME=" + m.home,
		"SOPS_AGE_KEY=" + key.String(), "GIT_CONFIG_NOSYSTEM=1", "GIT_TERMINAL_PROMPT=0",
		"AWS_EC2_METADATA_DISABLED=true", "AWS_ACCESS_KEY_ID=test", "AWS_SECRET_ACCESS_KEY=test",
	}
	return m
}

func newKey(t *testing.T) *age.X25519Identity {
	t.Helper()
	key, err := age.GenerateX25519Identity()
	check(t, err)
	return key
}

func (m *machine) setenv(settings ...string) { m.env = append(m.env, settings...) }

func (m *machine) write(files testrepo.Files) { files.Write(m.t, m.dir) }

func (m *machine) writeChart(dir string, chart testrepo.Files) {
	chart.Write(m.t, filepath.Join(m.dir, dir))
}

// outcome is how a run ended.
type outcome struct {
	code           int
	stdout, stderr string
}

func (m *machine) try(args ...string) outcome {
	program, err := os.Executable()
	command := exec.CommandContext(m.t.Context(), program, args...)
	var stdout, stderr bytes.Buffer
	command.Dir, command.Env, command.Stdout, command.Stderr = m.dir, m.env, &stdout, &stderr
	err = errors.Join(err, command.Run())
	if command.ProcessState == nil {
		return outcome{code: -1, stderr: err.Error()}
	}
	return outcome{command.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

func (m *machine) run(wantCode int, args ...string) outcome {
	m.t.Helper()
	o := m.try(args...)
	if o.code != wantCode {
		m.t.Fatalf("%v exits %d, want %d:\n%s%s", args, o.code, wantCode, o.stdout, o.stderr)
	}
	return o
}

// encrypt returns a sops file for the machine's key, in the format that name's ending gives.
func (m *machine) encrypt(name, plain string) string {
	store := common.DefaultStoreForPath(config.NewStoresConfig(), name)
	branches, err := store.LoadPlainFile([]byte(plain))
	check(m.t, err)
	key, err := sopsage.MasterKeyFromRecipient(m.key.Recipient().String())
	check(m.t, err)
	tree := sops.Tree{Branches: branches, Metadata: sops.Metadata{KeyGroups: []sops.KeyGroup{{key}}, Version: "3.13.3",
		UnencryptedSuffix: "_unencrypted"}}
	dataKey, errs := tree.GenerateDataKey()
	check(m.t, errors.Join(errs...))
	check(m.t, common.EncryptTree(common.EncryptTreeOpts{DataKey: dataKey, Tree: &tree, Cipher: aes.NewCipher()}))
	encrypted, err := store.EmitEncryptedFile(tree)
	check(m.t, err)
	return string(encrypted)
}

// homeContent returns the names and content of all that runs have left in the home and temporary folders.
func (m *machine) homeContent() string {
	var all strings.Builder
	tree := os.DirFS(m.home)
	check(m.t, fs.WalkDir(tree, ".", func(name string, _ fs.DirEntry, err error) error {
		if name != "." {
			data, _ := fs.ReadFile(tree, name)
			all.WriteString(name + "\n" + string(data))
		}
		return err
	}))
	return all.String()
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("want %q in:\n%s", part, text)
		}
	}
}

func wantNoText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q must not be in:\n%.2000q", part, text)
		}
	}
}
