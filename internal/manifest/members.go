package manifest

import (
	"cmp"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"rollcall.dev/rollcall/internal/field"
	"rollcall.dev/rollcall/internal/podtemplate"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// Member is what a group needs to know of a manifest.
type Member struct {
	// Ref is as it was written, so it may lack the namespace.
	Ref      kpt.ObjectRef
	Template podtemplate.Digest
}

// Members returns what the input would put in a cluster, each object once, as
// the members of a group. An input with no such object is an error.
func (in Input) Members(group kpt.GroupRef) ([]Member, error) {
	objects, err := in.Objects()
	if err != nil {
		return nil, err
	}
	self := kpt.ObjectRef{Group: kpt.GroupVersion.Group, Kind: kpt.Kind, Namespace: group.Namespace, Name: group.Name}
	seen := map[kpt.ObjectRef]bool{self: true}
	var members []Member
	for _, object := range objects {
		member := object.Ref()
		if member.Group == "kustomize.config.k8s.io" {
			return nil, object.origin.errorf("this is input for kustomize: give its directory to -k instead")
		}
		if why := whyLeftOut(object); why != "" {
			in.Note(fmt.Sprintf("left out %s %s: %s", member.Kind, cmp.Or(member.Name, object.GetGenerateName()), why))
			continue
		}
		if member.Name == "" {
			return nil, object.origin.errorf("this %s has no metadata.name, so it cannot be a member", member.Kind)
		}
		identity := member
		identity.Namespace = cmp.Or(member.Namespace, group.Namespace)
		if !seen[identity] {
			seen[identity] = true
			members = append(members, Member{Ref: member, Template: podtemplate.DigestOf(field.ObjectOf(object.Object))})
		}
	}
	if len(members) == 0 {
		return nil, fmt.Errorf("no object in %s can be a member", in)
	}
	return members, nil
}

// Ref returns the object's identity as it was written.
func (o Object) Ref() kpt.ObjectRef {
	kind := o.GroupVersionKind()
	return kpt.ObjectRef{Group: kind.Group, Kind: kind.Kind, Namespace: o.GetNamespace(), Name: o.GetName()}
}

// whyLeftOut returns why an object is not meant to stay in a cluster, or "".
// As a member, it would keep its group from ever being Ready.
func whyLeftOut(object Object) string {
	annotation := func(key string) any {
		value, _, _ := unstructured.NestedFieldNoCopy(object.Object, "metadata", "annotations", key)
		return value
	}
	if annotation("helm.sh/hook") != nil {
		return "it is a Helm hook"
	}
	if local := annotation("config.kubernetes.io/local-config"); local == "true" || local == true {
		return "it is local configuration"
	}
	return ""
}
