package manifest

import (
	"fmt"
	"regexp"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"
)

var (
	kindPattern       = regexp.MustCompile(`^[A-Za-z]([A-Za-z0-9-]*[A-Za-z0-9])?$`)
	apiVersionPattern = regexp.MustCompile(`^([a-z0-9.-]+/)?[a-z0-9-]+$`)
)

// builtInKinds maps a kind in lower case to its spelling.
var builtInKinds = sync.OnceValue(func() map[schema.GroupKind]string {
	kinds := map[schema.GroupKind]string{}
	for known := range scheme.Scheme.AllKnownTypes() {
		kinds[schema.GroupKind{Group: known.Group, Kind: strings.ToLower(known.Kind)}] = known.Kind
	}
	return kinds
})

// checkType refuses an apiVersion or kind that no cluster would accept. The
// object would otherwise be judged as an unknown kind, and probably pass.
func checkType(apiVersion, kind string) error {
	if !apiVersionPattern.MatchString(apiVersion) {
		return fmt.Errorf("apiVersion %q is not of the form GROUP/VERSION, in lower case", apiVersion)
	}
	if !kindPattern.MatchString(kind) {
		return fmt.Errorf("kind %q may hold only ASCII letters, digits and '-'", kind)
	}
	lowered := schema.FromAPIVersionAndKind(apiVersion, strings.ToLower(kind)).GroupKind()
	if spelled, ok := builtInKinds()[lowered]; ok && spelled != kind {
		return fmt.Errorf("kind %q is spelled %s", kind, spelled)
	}
	return nil
}
