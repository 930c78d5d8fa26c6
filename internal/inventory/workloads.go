package inventory

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

var (
	serviceKind = schema.GroupKind{Kind: "Service"}
	ingressKind = schema.GroupKind{Group: "networking.k8s.io", Kind: "Ingress"}
)

// Workloads makes inventories of the apps that no tool lists.
var Workloads = &Source{
	Name: "workloads", Kind: schema.GroupKind{Group: "rollcall.dev", Kind: "Workloads"},
	Records: partReader(schema.GroupKind{Group: "apps", Kind: "Deployment"}, readPodTemplate),
	Inputs: []Reader{
		partReader(schema.GroupKind{Group: "apps", Kind: "StatefulSet"}, readPodTemplate),
		partReader(schema.GroupKind{Group: "apps", Kind: "DaemonSet"}, readPodTemplate),
		// Most objects of these kinds have an owner, so their bodies are not worth fetching.
		partReader(schema.GroupKind{Group: "apps", Kind: "ReplicaSet"}, nil),
		partReader(schema.GroupKind{Group: "batch", Kind: "CronJob"}, nil),
		partReader(schema.GroupKind{Group: "batch", Kind: "Job"}, nil),
		partReader(schema.GroupKind{Kind: "ReplicationController"}, nil),
		partReader(schema.GroupKind{Kind: "Pod"}, nil),
		partReader(serviceKind, readSelector),
		partReader(ingressKind, readBackends),
	},
	Gather: gatherApps,
}

// Part is an object that may belong to an app. It never changes.
type Part struct {
	kpt.ObjectRef
	Marks Marks

	instance string
	// podLabels are set for a workload, selector for a Service, and backends for an Ingress.
	podLabels, selector map[string]string
	backends            []string
}

// partReader reads only the metadata if readSpec is nil.
func partReader(kind schema.GroupKind, readSpec func(*Part, *Object)) Reader {
	return Reader{Kind: kind, MetadataOnly: readSpec == nil, Read: func(object *Object) Inventory {
		// One that is being deleted leaves its group first, which then does not show it as NotFound.
		if len(object.OwnerReferences) > 0 || object.DeletionTimestamp != nil || isHook(&object.ObjectMeta) {
			return Inventory{}
		}
		part := &Part{
			ObjectRef: kpt.ObjectRef{Group: kind.Group, Kind: kind.Kind, Namespace: object.Namespace, Name: object.Name},
			Marks:     MarksOf(&object.ObjectMeta), instance: object.Labels[labelInstance],
		}
		if readSpec == nil {
			part.podLabels = object.Labels
		} else {
			readSpec(part, object)
		}
		return Inventory{Key: object.key(), Part: part}
	}}
}

// The API server validates these kinds, so the functions below meet no spec that they cannot decode.

func readPodTemplate(part *Part, object *Object) {
	spec, _ := decode[struct {
		Template struct {
			Metadata struct {
				Labels map[string]string `json:"labels"`
			} `json:"metadata"`
		} `json:"template"`
	}]("spec", object.Spec)
	part.podLabels = spec.Template.Metadata.Labels
	part.instance = cmp.Or(part.instance, part.podLabels[labelInstance])
}

func readSelector(part *Part, object *Object) {
	spec, _ := decode[struct {
		Selector map[string]string `json:"selector"`
	}]("spec", object.Spec)
	part.selector = spec.Selector
	part.instance = cmp.Or(part.instance, part.selector[labelInstance])
}

func readBackends(part *Part, object *Object) {
	type backend struct {
		Service struct {
			Name string `json:"name"`
		} `json:"service"`
	}
	spec, _ := decode[struct {
		DefaultBackend backend `json:"defaultBackend"`
		Rules          []struct {
			HTTP struct {
				Paths []struct {
					Backend backend `json:"backend"`
				} `json:"paths"`
			} `json:"http"`
		} `json:"rules"`
	}]("spec", object.Spec)
	names := []string{spec.DefaultBackend.Service.Name}
	for _, rule := range spec.Rules {
		for _, path := range rule.HTTP.Paths {
			names = append(names, path.Backend.Service.Name)
		}
	}
	slices.Sort(names)
	part.backends = slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == "" })
}

// app names the inventory that the part's own label or namespace leads to.
func (p *Part) app() types.NamespacedName {
	return types.NamespacedName{Namespace: p.Namespace, Name: cmp.Or(p.instance, "in-"+p.Namespace)}
}

// IsWorkload is false for a Service or an Ingress, which may serve several apps.
func (p *Part) IsWorkload() bool { return !p.is(serviceKind) && !p.is(ingressKind) }

func (p *Part) is(kind schema.GroupKind) bool { return p.Group == kind.Group && p.Kind == kind.Kind }
