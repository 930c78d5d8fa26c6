package controlplane

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/discovery"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"rollcall.dev/rollcall/e2e/tools"
)

// InstallCRDFiles applies the CRDs in files or directories, absolute or
// relative to the root of the checkout, and waits until they are served.
func (c *ControlPlane) InstallCRDFiles(ctx context.Context, paths ...string) error {
	root, err := tools.Root()
	if err != nil {
		return err
	}
	args := []string{"apply", "--server-side", "--force-conflicts", "--validate=false", "--output=name"}
	for _, path := range paths {
		if !filepath.IsAbs(path) {
			path = filepath.Join(root, path)
		}
		args = append(args, "--filename="+path)
	}
	applied, err := c.Kubectl(ctx, "", args...)
	if err != nil {
		return err
	}
	for line := range strings.FieldsSeq(applied) {
		_, name, _ := strings.Cut(line, "/")
		if err := c.AwaitCRD(ctx, name); err != nil {
			return err
		}
	}
	return nil
}

// InstallCRD creates a CRD, and waits until it is served.
func (c *ControlPlane) InstallCRD(ctx context.Context, crd *apiextensionsv1.CustomResourceDefinition) error {
	if err := c.Client.Create(ctx, crd); err != nil {
		return err
	}
	return c.AwaitCRD(ctx, crd.Name)
}

// AwaitCRD waits until discovery lists every served version of the named CRD.
func (c *ControlPlane) AwaitCRD(ctx context.Context, name string) error {
	crd := &apiextensionsv1.CustomResourceDefinition{}
	if err := c.Client.Get(ctx, client.ObjectKey{Name: name}, crd); err != nil {
		return err
	}
	server, err := discovery.NewDiscoveryClientForConfig(c.admin)
	if err != nil {
		return err
	}
	err = wait.PollUntilContextTimeout(ctx, 100*time.Millisecond, startTimeout, true, func(context.Context) (bool, error) {
		return discovered(server, crd), nil
	})
	if err != nil {
		return fmt.Errorf("waiting until %s is served: %w", name, err)
	}
	return nil
}

func discovered(server *discovery.DiscoveryClient, crd *apiextensionsv1.CustomResourceDefinition) bool {
	_, lists, _ := server.ServerGroupsAndResources() // Another API may be down on purpose.
	for _, version := range crd.Spec.Versions {
		listed := slices.ContainsFunc(lists, func(list *metav1.APIResourceList) bool {
			return list.GroupVersion == crd.Spec.Group+"/"+version.Name &&
				slices.ContainsFunc(list.APIResources, func(r metav1.APIResource) bool { return r.Name == crd.Spec.Names.Plural })
		})
		if version.Served && !listed {
			return false
		}
	}
	return true
}
