package manifest

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/cli-runtime/pkg/resource"
)

type file struct {
	path string
	// hidden means that it was found in a directory, under a name that starts with a dot.
	hidden bool
}

// listing is what the paths of an Input stand for.
type listing struct {
	Input
	files []file
	// miscased have extensions such as .YAML, which kubectl passes over.
	miscased []file
}

// files returns what kubectl would read, in its order.
func (in Input) files() ([]file, error) {
	found := listing{Input: in}
	for _, argument := range in.Paths {
		for _, path := range expand(argument) {
			if err := found.add(path); err != nil {
				return nil, err
			}
		}
	}
	if len(found.files) == 0 {
		return found.miscased, nil // kubectl refuses such a directory, so nothing can differ.
	}
	for _, file := range found.miscased {
		in.Note(fmt.Sprintf("left out %s, as kubectl does: its extension is not in lower case", file.path))
	}
	return found.files, nil
}

// expand reads an argument that names no file as a list with commas, or as a pattern.
func expand(argument string) []string {
	if _, err := os.Stat(argument); err == nil {
		return []string{argument}
	}
	var paths []string
	for path := range strings.SplitSeq(argument, ",") {
		_, err := os.Stat(path)
		if matches, _ := filepath.Glob(path); errors.Is(err, fs.ErrNotExist) && len(matches) > 0 {
			paths = append(paths, matches...)
		} else {
			paths = append(paths, path)
		}
	}
	return paths
}

func (l *listing) add(path string) error {
	if path == "" {
		return errors.New("a file name is empty")
	}
	if info, err := os.Stat(path); path != stdinPath && err == nil && info.IsDir() {
		return l.addDirectory(file{path: path})
	}
	l.files = append(l.files, file{path: path})
	return nil
}

func (l *listing) addDirectory(dir file) error {
	entries, err := os.ReadDir(dir.path)
	if err != nil && dir.hidden {
		l.Note(fmt.Sprintf("left out the hidden directory %v", fileError(dir.path, err)))
	} else if err != nil {
		return fileError(dir.path, err)
	}
	for _, entry := range entries {
		found := file{path: filepath.Join(dir.path, entry.Name()), hidden: dir.hidden || strings.HasPrefix(entry.Name(), ".")}
		switch extension := filepath.Ext(found.path); {
		case entry.IsDir() && l.Recursive:
			if err := l.addDirectory(found); err != nil {
				return err
			}
		case entry.IsDir():
			if !found.hidden {
				l.Note(fmt.Sprintf("left out the directory %s: -R includes it", found.path))
			}
		case slices.Contains(resource.FileExtensions, extension):
			l.files = append(l.files, found)
		case slices.Contains(resource.FileExtensions, strings.ToLower(extension)):
			l.miscased = append(l.miscased, found)
		}
	}
	return nil
}
