package syncers

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"sigs.k8s.io/cli-utils/pkg/apis/actuation"
	"sigs.k8s.io/cli-utils/pkg/inventory"
	"sigs.k8s.io/cli-utils/pkg/object"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

type kptInventoryInfo struct{ group *unstructured.Unstructured }

func (i kptInventoryInfo) Namespace() string            { return i.group.GetNamespace() }
func (i kptInventoryInfo) Name() string                 { return i.group.GetName() }
func (i kptInventoryInfo) ID() string                   { return i.group.GetLabels()[v1alpha1.LabelInventoryID] }
func (i kptInventoryInfo) Strategy() inventory.Strategy { return inventory.NameStrategy }

// kptInventory stores an inventory in a ResourceGroup as kpt does: an update
// and then a status update of what was read, with no retry, and with the
// generation that was read.
type kptInventory struct {
	ctx        context.Context
	client     client.Client
	stored     *unstructured.Unstructured
	next       v1alpha1.ResourceGroup
	afterWrite func(pending bool)
}

func (k *kptInventory) read() (group v1alpha1.ResourceGroup, err error) {
	err = runtime.DefaultUnstructuredConverter.FromUnstructured(k.stored.Object, &group)
	return group, err
}

func (k *kptInventory) Load() (object.ObjMetadataSet, error) {
	group, err := k.read()
	var ids object.ObjMetadataSet
	for _, ref := range group.Spec.Resources {
		ids = append(ids, object.ObjMetadata{GroupKind: schema.GroupKind{Group: ref.Group, Kind: ref.Kind}, Namespace: ref.Namespace, Name: ref.Name})
	}
	return ids, err
}

func (k *kptInventory) Store(ids object.ObjMetadataSet, statuses []actuation.ObjectStatus) (err error) {
	if k.next, err = k.read(); err != nil {
		return err
	}
	k.next.Spec.Resources, k.next.Status.ResourceStatuses = nil, nil
	k.next.Status.ObservedGeneration = k.next.Generation
	for _, id := range ids {
		ref := v1alpha1.ObjectRef{Group: id.GroupKind.Group, Kind: id.GroupKind.Kind, Namespace: id.Namespace, Name: id.Name}
		k.next.Spec.Resources = append(k.next.Spec.Resources, ref)
		for _, status := range statuses {
			if inventory.ObjMetadataFromObjectReference(status.ObjectReference) == id {
				k.next.Status.ResourceStatuses = append(k.next.Status.ResourceStatuses, v1alpha1.ResourceStatus{
					ObjectRef: ref, Status: v1alpha1.Unknown, Strategy: v1alpha1.Strategy(status.Strategy.String()),
					Actuation: v1alpha1.Actuation(status.Actuation.String()), Reconcile: v1alpha1.Reconcile(status.Reconcile.String()),
				})
			}
		}
	}
	return nil
}

func (k *kptInventory) GetObject() (*unstructured.Unstructured, error) {
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&k.next)
	return &unstructured.Unstructured{Object: content}, err
}

// Apply is the first write of an apply.
func (k *kptInventory) Apply(dynamic.Interface, meta.RESTMapper, inventory.StatusPolicy) error {
	return k.write(true)
}

// ApplyWithPrune is the second.
func (k *kptInventory) ApplyWithPrune(dynamic.Interface, meta.RESTMapper, inventory.StatusPolicy, object.ObjMetadataSet) error {
	return k.write(false)
}

func (k *kptInventory) write(pending bool) error {
	group := k.next.DeepCopy()
	err := k.client.Get(k.ctx, client.ObjectKeyFromObject(group), &v1alpha1.ResourceGroup{})
	if apierrors.IsNotFound(err) {
		err = k.client.Create(k.ctx, group)
	} else if err == nil {
		err = k.client.Update(k.ctx, group)
	}
	if err != nil {
		return err
	}
	group.Status = *k.next.Status.DeepCopy()
	if err := k.client.Status().Update(k.ctx, group); err != nil {
		return err
	}
	k.afterWrite(pending)
	return nil
}
