package main

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const installHeader = `# Rollcall %s. Its CRDs are apart, so that deleting this file's objects
# deletes no ResourceGroup. Install with: kubectl apply -f crds -f install.yaml
`

// clusterFiles returns the chart, install.yaml and the CRDs.
func (r release) clusterFiles() ([]file, error) {
	image, err := r.deployedImage()
	if err != nil {
		return nil, err
	}
	chart, err := r.chart(image)
	if err != nil {
		return nil, err
	}
	install, err := r.installManifest(image)
	if err != nil {
		return nil, err
	}
	crds, err := readTree(filepath.Join(r.checkout, "manifests", "base", "crds"), "crds")
	return append([]file{chart, install}, crds...), err
}

func (r release) installManifest(image string) (file, error) {
	base, err := r.kustomize("manifests/base")
	if err != nil {
		return file{}, err
	}
	install := file{name: "install.yaml", content: slices.Concat(fmt.Appendf(nil, installHeader, r.version), base)}
	err = install.set("image", image)
	return install, err
}

// chart does the work of helm package, which cannot set a default value.
func (r release) chart(image string) (file, error) {
	files, err := readTree(filepath.Join(r.checkout, "charts", "rollcall"), "rollcall")
	if err != nil {
		return file{}, err
	}
	version := strings.TrimPrefix(r.version, "v")
	repository, tag, digest := splitImage(image)
	for _, edit := range []struct{ name, key, value string }{
		{"rollcall/Chart.yaml", "version", version},
		{"rollcall/Chart.yaml", "appVersion", r.version},
		{"rollcall/values.yaml", "repository", repository},
		{"rollcall/values.yaml", "tag", tag},
		{"rollcall/values.yaml", "digest", digest},
	} {
		at := slices.IndexFunc(files, func(f file) bool { return f.name == edit.name })
		if at < 0 {
			return file{}, fmt.Errorf("charts/%s is missing", edit.name)
		}
		if err := files[at].set(edit.key, edit.value); err != nil {
			return file{}, err
		}
	}
	archive, err := tarGzipOf(files...)
	return file{name: "rollcall-" + version + ".tgz", content: archive}, err
}

// splitImage keeps the parts as they were typed, where a parser would add a default registry.
func splitImage(image string) (repository, tag, digest string) {
	repository, digest, _ = strings.Cut(image, "@")
	if colon := strings.LastIndex(repository, ":"); colon > strings.LastIndex(repository, "/") {
		return repository[:colon], repository[colon+1:], digest
	}
	return repository, "", digest
}

// set gives the first YAML key of that name a new value. It edits the text, so
// that comments stay.
func (f *file) set(key, value string) error {
	at := regexp.MustCompile(`(?m)^[ -]*` + key + `: ([^\r\n]*)`).FindSubmatchIndex(f.content)
	if at == nil {
		return fmt.Errorf("%s has no %s to set", f.name, key)
	}
	f.content = slices.Concat(f.content[:at[2]], []byte(strconv.Quote(value)), f.content[at[3]:])
	return nil
}
