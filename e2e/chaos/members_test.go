package chaos

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"rollcall.dev/rollcall/e2e/framework/objects"
	"rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// mend takes a member to Current, a step at a time.
func (c changer) mend(ref v1alpha1.ObjectRef) {
	if c.now().served[ref.Kind] == "" {
		c.installCRD(schema.GroupKind{Group: ref.Group, Kind: ref.Kind})
	}
	if c.now().member(ref) == v1alpha1.Terminating {
		c.patch(ref, `{"metadata":{"finalizers":null}}`)
	}
	if c.now().member(ref) == v1alpha1.NotFound {
		c.change("creating a member", func() error { return c.create(ref) })
	}
	if c.now().member(ref) != v1alpha1.Current {
		c.report(ref, v1alpha1.Current)
	}
}

// spoil takes a member to any state but Current.
func (c changer) spoil(ref v1alpha1.ObjectRef) {
	switch roll := c.random.IntN(4); {
	case c.now().member(ref) != v1alpha1.Current:
	case ref.Group == customGroup && roll >= 2:
		c.report(ref, pick(c.random, []v1alpha1.Status{v1alpha1.Failed, v1alpha1.InProgress}))
	case ref.Kind == "Deployment" && roll >= 1:
		c.patch(ref, fmt.Sprintf(`{"spec":{"revisionHistoryLimit":%d}}`, c.now().revision))
	case ref.Kind == "ConfigMap" && roll >= 2:
		c.patch(ref, `{"metadata":{"finalizers":["chaos.example.com/hold"]}}`)
		fallthrough
	default:
		c.change("deleting a member", func() error { return c.delete(ref) })
	}
}

func (c changer) collection(ref v1alpha1.ObjectRef) dynamic.ResourceInterface {
	return c.dynamic.Resource(c.now().resource(ref)).Namespace(namespace)
}

func (c changer) create(ref v1alpha1.ObjectRef) (err error) {
	object := &unstructured.Unstructured{}
	if ref.Kind == "Deployment" {
		object.Object, err = runtime.DefaultUnstructuredConverter.ToUnstructured(objects.Deployment(namespace, ref.Name, "app:1"))
		c.must(err)
	}
	object.SetGroupVersionKind(c.now().resource(ref).GroupVersion().WithKind(ref.Kind))
	object.SetName(ref.Name)
	_, err = c.collection(ref).Create(c.ctx, object, metav1.CreateOptions{})
	return client.IgnoreAlreadyExists(err)
}

func (c changer) delete(ref v1alpha1.ObjectRef) error {
	return client.IgnoreNotFound(c.collection(ref).Delete(c.ctx, ref.Name, metav1.DeleteOptions{}))
}

func (c changer) patch(ref v1alpha1.ObjectRef, patch string) {
	c.change("patching a member", func() error {
		_, err := c.collection(ref).Patch(c.ctx, ref.Name, types.MergePatchType, []byte(patch), metav1.PatchOptions{})
		return err
	})
}

// report plays the member's own controller. A Deployment can only be made Current.
func (c changer) report(ref v1alpha1.ObjectRef, verdict v1alpha1.Status) {
	c.change("writing a member's status", func() error {
		object, err := c.collection(ref).Get(c.ctx, ref.Name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		if objects.SetVerdict(object, verdict); ref.Kind == "Deployment" {
			object.Object["status"] = rolledOut(object.GetGeneration())
		}
		_, err = c.collection(ref).UpdateStatus(c.ctx, object, metav1.UpdateOptions{})
		return err
	})
}

func rolledOut(generation int64) map[string]any {
	const one, yes = int64(1), string(corev1.ConditionTrue)
	return map[string]any{
		"observedGeneration": generation, "replicas": one, "updatedReplicas": one, "readyReplicas": one, "availableReplicas": one,
		"conditions": []any{
			map[string]any{"type": "Available", "status": yes, "reason": "MinimumReplicasAvailable"},
			map[string]any{"type": "Progressing", "status": yes, "reason": "NewReplicaSetAvailable"},
		},
	}
}
