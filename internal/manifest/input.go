// Package manifest reads Kubernetes manifests as people have them: YAML or
// JSON, in files, directories or a pipe, in any common encoding.
package manifest

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// MaxBytes bounds the size of all files of one Input together.
const MaxBytes = 256 << 20

const stdinPath = "-"

var errTooLarge = fmt.Errorf("the input is larger than the limit of %d MiB", MaxBytes>>20)

// Input says where to read.
type Input struct {
	// Paths are files, directories, or "-" for Stdin.
	Paths []string
	// Kustomization is a directory to build, in place of Paths.
	Kustomization string
	// Recursive includes the subdirectories of a directory.
	Recursive bool
	Stdin     io.Reader
	// Note is called with a message for each directory or object that is left out.
	Note func(text string)
}

// String names the input in messages.
func (in Input) String() string {
	if in.Kustomization != "" {
		return in.Kustomization
	}
	names := make([]string, len(in.Paths))
	for i, path := range in.Paths {
		names[i] = displayName(path)
	}
	return strings.Join(names, ", ")
}

func displayName(path string) string {
	if path == stdinPath {
		return "standard input"
	}
	return path
}

// documents returns every document that is not empty. If any file cannot be
// read or parsed, it returns only an error.
func (in Input) documents() ([]document, error) {
	if in.Kustomization != "" {
		built, err := kustomize(in.Kustomization)
		if err != nil {
			return nil, err
		}
		return parse(in.Kustomization, built, newAliasBudget())
	}
	files, err := in.files()
	if err != nil {
		return nil, err
	}
	var all []document
	remaining := int64(MaxBytes)
	aliases := newAliasBudget()
	for _, file := range files {
		data, err := in.read(file, remaining)
		if err != nil {
			return nil, fileError(file, err)
		}
		remaining -= int64(len(data))
		documents, err := parse(displayName(file), data, aliases)
		if err != nil {
			return nil, err
		}
		all = append(all, documents...)
	}
	return all, nil
}

func (in Input) files() ([]string, error) {
	var files []string
	for _, path := range in.Paths {
		if path == "" {
			return nil, errors.New("a file name is empty")
		}
		if info, err := os.Stat(path); path == stdinPath || err != nil || !info.IsDir() {
			files = append(files, path)
			continue
		}
		found, err := in.filesIn(path)
		if err != nil {
			return nil, err
		}
		files = append(files, found...)
	}
	return files, nil
}

func (in Input) filesIn(dir string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, fileError(dir, err)
	}
	var files []string
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		switch {
		case strings.HasPrefix(entry.Name(), "."):
			// Such as .git, an editor's lock file or a macOS resource fork.
		case entry.IsDir() && in.Recursive:
			nested, err := in.filesIn(path)
			if err != nil {
				return nil, err
			}
			files = append(files, nested...)
		case entry.IsDir():
			in.Note(fmt.Sprintf("left out the directory %s: -R includes it", path))
		case slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(path))):
			files = append(files, path)
		}
	}
	return files, nil
}

func (in Input) read(path string, limit int64) ([]byte, error) {
	if path == stdinPath {
		return readAtMost(in.Stdin, limit)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.Size() > limit {
		return nil, errTooLarge
	}
	return readAtMost(file, limit)
}

func readAtMost(r io.Reader, limit int64) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, limit+1))
	if int64(len(data)) > limit {
		return nil, errTooLarge
	}
	return data, err
}

func fileError(path string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("%s: %w", displayName(path), err)
}
