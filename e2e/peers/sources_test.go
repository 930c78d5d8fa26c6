package peers

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing/fstest"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"rollcall.dev/rollcall/e2e/framework/objects"
)

// sourceCRD stands in for one of source-controller's CRDs, which are not in the modules that are built.
func sourceCRD(kind string) *apiextensionsv1.CustomResourceDefinition {
	crd := objects.CRD("source.toolkit.fluxcd.io", kind)
	if stem, found := strings.CutSuffix(crd.Spec.Names.Plural, "ys"); found {
		crd.Spec.Names.Plural = stem + "ies"
		crd.Name = crd.Spec.Names.Plural + "." + crd.Spec.Group
	}
	return crd
}

// files holds the text of each path.
type files map[string]string

// artifactStore is a directory that is served on loopback.
type artifactStore struct{ dir, url string }

// put packs files as source-controller does, and returns the archive's name and digest.
func (a artifactStore) put(content files) (name, digest string, err error) {
	tree := fstest.MapFS{}
	for path, text := range content {
		tree[path] = &fstest.MapFile{Data: []byte(text), Mode: 0o644}
	}
	var archive bytes.Buffer
	zipper := gzip.NewWriter(&archive)
	packer := tar.NewWriter(zipper)
	if err := errors.Join(packer.AddFS(tree), packer.Close(), zipper.Close()); err != nil {
		return "", "", err
	}
	sum := fmt.Sprintf("%x", sha256.Sum256(archive.Bytes()))
	file, err := os.CreateTemp(a.dir, "*.tar.gz")
	if err != nil {
		return "", "", err
	}
	_, err = archive.WriteTo(file)
	return filepath.Base(file.Name()), "sha256:" + sum, errors.Join(err, file.Close())
}

// publish gives a source a new artifact. revision is given the archive's digest.
func (s site) publish(source *unstructured.Unstructured, content files, revision func(digest string) string) {
	s.T.Helper()
	name, digest, err := s.artifacts.put(content)
	s.Must(err)
	s.UpdateStatus(source, func() {
		var status map[string]any
		s.Must(yaml.Unmarshal(fmt.Appendf(nil, `
observedGeneration: %[1]d
artifact: {path: %[2]q, url: %[3]q, digest: %[4]q, revision: %[5]q, lastUpdateTime: %[6]q}
conditions:
- {type: Ready, status: "True", reason: Succeeded, message: stored, observedGeneration: %[1]d, lastTransitionTime: %[6]q}
- {type: ArtifactInStorage, status: "True", reason: Succeeded, message: stored, observedGeneration: %[1]d, lastTransitionTime: %[6]q}
`, source.GetGeneration(), name, s.artifacts.url+"/"+name, digest, revision(digest), time.Now().UTC().Format(time.RFC3339)), &status))
		source.Object["status"] = status
	})
}

// push makes files the head of the GitRepository named fleet, and returns the commit.
func (s site) push(content files) (commit string) {
	s.T.Helper()
	s.publish(objects.Custom(sourceCRD("GitRepository"), s.Namespace, "fleet"), content, func(digest string) string {
		commit = digest[len(digest)-40:]
		return "main@sha1:" + commit
	})
	return commit
}

// pullChart waits until Flux has pointed the OCIRepository named chart at a version, and serves that.
func (s site) pullChart(version string, chart files) {
	s.T.Helper()
	source := objects.Custom(sourceCRD("OCIRepository"), s.Namespace, "chart")
	s.Eventually("the OCIRepository to ask for "+version, func() error {
		if err := s.Client.Get(s.Ctx, client.ObjectKeyFromObject(source), source); err != nil {
			return err
		}
		if tag, _, _ := unstructured.NestedString(source.Object, "spec", "ref", "tag"); tag != version {
			return fmt.Errorf("it asks for %q", tag)
		}
		return nil
	})
	s.publish(source, chart, func(digest string) string { return version + "@" + digest })
}
