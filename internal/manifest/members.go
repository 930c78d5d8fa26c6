package manifest

import (
	"cmp"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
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
	found := memberList{group: group, note: in.Note, positions: map[kpt.ObjectRef]int{}}
	if err := in.Each(found.add); err != nil {
		return nil, err
	}
	if found.owned == 1 {
		in.Note(fmt.Sprintf("left out %s: a controller owns it", found.firstOwned))
	} else if found.owned > 1 {
		in.Note(fmt.Sprintf("left out %s and %d more: a controller owns each", found.firstOwned, found.owned-1))
	}
	if len(found.members) == 0 {
		return nil, fmt.Errorf("no object in %s can be a member", in)
	}
	return found.members, nil
}

type memberList struct {
	group     kpt.GroupRef
	note      func(text string)
	members   []Member
	positions map[kpt.ObjectRef]int
	// owned counts the objects that come and go as their controller likes, such as pods.
	owned      int
	firstOwned string
}

func (l *memberList) add(object Object) error {
	ref := object.Ref()
	name := ref.Kind + " " + cmp.Or(ref.Name, object.GetGenerateName())
	switch why := whyLeftOut(object); {
	case ref.Group == "kustomize.config.k8s.io":
		return object.origin.errorf("this is input for kustomize: give its directory to -k instead")
	case why != "":
		l.note(fmt.Sprintf("left out %s: %s", name, why))
	case metav1.GetControllerOfNoCopy(object) != nil:
		l.owned, l.firstOwned = l.owned+1, cmp.Or(l.firstOwned, name)
	case ref.Name == "":
		return object.origin.errorf("this %s has no metadata.name, so it cannot be a member", ref.Kind)
	default:
		l.put(Member{Ref: ref, Template: podtemplate.DigestOf(field.ObjectOf(object.Object))})
	}
	return nil
}

func (l *memberList) put(member Member) {
	identity := member.Ref
	identity.Namespace = cmp.Or(identity.Namespace, l.group.Namespace)
	self := kpt.ObjectRef{Group: kpt.GroupVersion.Group, Kind: kpt.Kind, Namespace: l.group.Namespace, Name: l.group.Name}
	if i, seen := l.positions[identity]; seen {
		l.members[i].Template = member.Template // kubectl applies both, so the last one stays.
	} else if identity != self {
		l.positions[identity] = len(l.members)
		l.members = append(l.members, member)
	}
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
