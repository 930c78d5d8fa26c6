package manifest

import (
	"fmt"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"
)

// kustomize builds a directory with the options of kubectl apply -k.
func kustomize(dir string) ([]byte, error) {
	options := krusty.MakeDefaultOptions()
	options.Reorder = krusty.ReorderOptionLegacy
	built, err := krusty.MakeKustomizer(options).Run(filesys.MakeFsOnDisk(), dir)
	if err != nil {
		return nil, fmt.Errorf("cannot build the kustomization in %s: %w", dir, err)
	}
	text, err := built.AsYaml()
	if len(text) > MaxBytes {
		return nil, fileError(dir, errTooLarge)
	}
	return text, err
}
