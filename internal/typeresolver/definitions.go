package typeresolver

import (
	"regexp"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/version"

	"rollcall.dev/rollcall/internal/kube/reflector"
)

var (
	crdResource        = apiextensionsv1.SchemeGroupVersion.WithResource("customresourcedefinitions")
	apiServiceResource = schema.GroupVersionResource{Group: "apiregistration.k8s.io", Version: "v1", Resource: "apiservices"}
)

// leniently overlooks what cannot be decoded, since the API server validates all that is read here.
func leniently[O, T any](read func(O) T) func(O, *reflector.DecodeError) T {
	return func(object O, _ *reflector.DecodeError) T { return read(object) }
}

// crdObject decodes a few facts of a CRD, and skips the megabytes of its schemas.
type crdObject struct {
	reflector.Header
	Spec struct {
		Group    string                        `json:"group"`
		Scope    apiextensionsv1.ResourceScope `json:"scope"`
		Versions []crdVersion                  `json:"versions"`
	} `json:"spec"`
	Status struct {
		AcceptedNames apiextensionsv1.CustomResourceDefinitionNames `json:"acceptedNames"`
		Conditions    []crdCondition                                `json:"conditions"`
	} `json:"status"`
}

// crdCondition leaves out the time, which the API server accepts in forms that it cannot read.
type crdCondition struct {
	Type   apiextensionsv1.CustomResourceDefinitionConditionType `json:"type"`
	Status apiextensionsv1.ConditionStatus                       `json:"status"`
}

type crdVersion struct {
	Name   string `json:"name"`
	Served bool   `json:"served"`
	Schema struct {
		OpenAPIV3Schema struct {
			Properties struct {
				Status struct {
					Properties struct {
						Conditions *struct{} `json:"conditions"`
					} `json:"properties"`
				} `json:"status"`
			} `json:"properties"`
		} `json:"openAPIV3Schema"`
	} `json:"schema"`
	Columns []printerColumn `json:"additionalPrinterColumns"`
}

type printerColumn struct {
	JSONPath string `json:"jsonPath"`
}

// healthPath leaves out conditions such as Programmed, which many working objects never get.
var healthPath = regexp.MustCompile(`^\.status\.(phase$|conditions\[.*["'](Ready|Available)["'])`)

func (c printerColumn) showsHealth() bool { return healthPath.MatchString(c.JSONPath) }

// servedTypeOf returns the type that a CRD serves, or nil while it serves none.
func servedTypeOf(crd *crdObject) *servedType {
	established := slices.ContainsFunc(crd.Status.Conditions, func(c crdCondition) bool {
		return c.Type == apiextensionsv1.Established && c.Status == apiextensionsv1.ConditionTrue
	})
	served := slices.DeleteFunc(crd.Spec.Versions, func(v crdVersion) bool { return !v.Served })
	if !established || len(served) == 0 {
		return nil
	}
	preferred := slices.MaxFunc(served, func(a, b crdVersion) int {
		return version.CompareKubeAwareVersionStrings(a.Name, b.Name)
	})
	names := crd.Status.AcceptedNames
	return &servedType{
		Type: Type{
			GroupKind: schema.GroupKind{Group: crd.Spec.Group, Kind: names.Kind},
			Version:   preferred.Name, Resource: names.Plural, Namespaced: crd.Spec.Scope == apiextensionsv1.NamespaceScoped,
			PromisesConditions: preferred.Schema.OpenAPIV3Schema.Properties.Status.Properties.Conditions != nil,
			PrintsHealth:       slices.ContainsFunc(preferred.Columns, printerColumn.showsHealth),
		},
		aliases:   aliasesOf(names.Kind, names.Plural, names.Singular, names.ShortNames),
		watchable: true,
	}
}

type apiServiceObject struct {
	reflector.Header
	Spec struct {
		Group   string    `json:"group"`
		Version string    `json:"version"`
		Service *struct{} `json:"service"`
	} `json:"spec"`
}

// aggregatedAPI is an API that another server answers for. It is the zero
// value for one that kube-apiserver serves itself.
type aggregatedAPI struct {
	version schema.GroupVersion
	// revision changes with the APIService, and so with its availability.
	revision string
}

func aggregatedAPIOf(service *apiServiceObject) aggregatedAPI {
	if service.Spec.Service == nil {
		return aggregatedAPI{}
	}
	return aggregatedAPI{
		version:  schema.GroupVersion{Group: service.Spec.Group, Version: service.Spec.Version},
		revision: service.GetResourceVersion(),
	}
}
