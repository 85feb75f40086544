package secrets

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"go.yaml.in/yaml/v3"

	"github.com/helmright/helmright/pkg/internal/source/cache"
)

// Decrypt returns the content of a sops file as YAML, or the text of one that was encrypted as a whole.
// A file is decrypted again only if it has changed.
func (s *Store) Decrypt(ctx context.Context, path string) ([]byte, error) {
	encrypted, err := s.read(ctx, path)
	if err != nil {
		return nil, err
	}
	encrypted = bytes.TrimPrefix(encrypted, []byte("\uFEFF"))
	ending := filepath.Ext(path)
	plain, err := s.files.Do(ctx, fileKey{cache.Digest(encrypted), ending}, func() ([]byte, error) {
		if s.Skip && ending == ".hcl" {
			return nil, nil
		}
		if s.Skip {
			return keysOf(encrypted)
		}
		plain, err := s.decrypt(ctx, encrypted, ending)
		return plain, s.withAdvice(err)
	})
	if err != nil {
		return nil, fmt.Errorf("cannot decrypt %s: %w", path, err)
	}
	return bytes.Clone(plain), nil
}

// read reads a regular file anew, and anything else, such as a pipe, once a run.
func (s *Store) read(ctx context.Context, path string) ([]byte, error) {
	if info, err := os.Stat(path); err != nil || info.Mode().IsRegular() {
		return os.ReadFile(path)
	}
	return s.pipes.Do(ctx, path, func() ([]byte, error) { return os.ReadFile(path) })
}

// fileKey names the result of decrypting a file.
type fileKey struct{ digest, ending string }

func (s *Store) decrypt(ctx context.Context, encrypted []byte, ending string) ([]byte, error) {
	if s.Backend == nil {
		return nil, errNoBackend
	}
	format, err := formatOf(encrypted)
	if err != nil {
		return nil, err
	}
	plain, err := interruptible(ctx, func() ([]byte, error) { return s.Backend.Decrypt(encrypted, format) })
	if err != nil {
		return nil, err
	}
	if ending == ".hcl" {
		// Its values are known, and masked, only once the caller has evaluated it.
		return plain, nil
	}
	if format != binaryFormat || isMap(plain) && !bytes.Contains(plain, []byte("{{")) {
		return plain, s.maskEncrypted(encrypted, plain)
	}
	if ending == ".json" && !isMap(plain) {
		// A JSON file whose only key is data looks just like a file that was encrypted as a whole.
		s.Masker.AddValues(string(plain))
		return json.Marshal(map[string]string{"data": string(plain)})
	}
	s.maskLines(plain)
	// A template need not be YAML yet, and the caller reports any other text that is not.
	_ = s.maskEncrypted(encrypted, plain)
	return plain, nil
}

// maskEncrypted masks the values that sops had encrypted. Those that the file shows anyway are no secrets.
func (s *Store) maskEncrypted(encrypted, plain []byte) error {
	public := map[string]bool{}
	if err := eachValue(encrypted, func(value *yaml.Node) { public[value.Value] = true }); err != nil {
		return err
	}
	err := eachValue(plain, func(value *yaml.Node) {
		if public[value.Value] {
			return
		}
		var decoded any
		if value.Decode(&decoded) != nil || value.Tag == "!!timestamp" {
			decoded = value.Value
		}
		s.Masker.AddValues(decoded)
	})
	if err != nil {
		// The parser's message may quote the text.
		return errors.New("the decrypted text is not YAML")
	}
	return nil
}

func eachValue(text []byte, visit func(*yaml.Node)) error {
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		walkValues(&document, visit)
	}
}

func walkValues(node *yaml.Node, visit func(*yaml.Node)) {
	if node.Kind == yaml.ScalarNode {
		visit(node)
	}
	for i, child := range node.Content {
		if isKey := node.Kind == yaml.MappingNode && i%2 == 0; !isKey {
			walkValues(child, visit)
		}
	}
}
