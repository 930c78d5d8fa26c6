package related

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"rollcall.dev/rollcall/internal/field"
)

// primarySuffix ends the names of Flagger's copies, and the labels that select their pods.
const primarySuffix = "-primary"

// The kinds that a Canary can have as its target.
var (
	deploymentTargets = &Kind{GVK: appsv1.SchemeGroupVersion.WithKind("Deployment"), Resource: "deployments", Applied: true, Keep: keepWorkloadTarget}
	daemonSetTargets  = &Kind{GVK: appsv1.SchemeGroupVersion.WithKind("DaemonSet"), Resource: "daemonsets", Applied: true, Keep: keepWorkloadTarget}
	serviceTargets    = &Kind{GVK: corev1.SchemeGroupVersion.WithKind("Service"), Resource: "services", Applied: true, Keep: keepServiceTarget}
	knativeTargets    = &Kind{GVK: schema.GroupVersionKind{Group: "serving.knative.dev", Version: "v1", Kind: "Service"}, Resource: "services", Applied: true, Keep: keepKnativeTarget}
)

func canaryTargetKind(ref field.Map) *Kind {
	switch kind := ref.String("kind"); {
	case kind == "DaemonSet":
		return daemonSetTargets
	case kind == "Service" && strings.HasPrefix(ref.String("apiVersion"), knativeTargets.GVK.Group):
		return knativeTargets
	case kind == "Service":
		return serviceTargets
	}
	return deploymentTargets
}

// release is what Flagger copies from a target to its primary.
type release struct {
	digest string
	// restartedAt is apart, since a primary may be restarted on its own.
	restartedAt time.Time
}

// canaryTarget is a target or a primary.
type canaryTarget struct {
	name string
	release
	// promoted is set for a Knative Service, which has no primary beside it.
	promoted release
}

func (t canaryTarget) Keys() []string { return []string{t.name} }

func keepWorkloadTarget(obj field.Object, _ time.Time) Object {
	target, template := canaryTarget{name: obj.Metadata.String("name")}, obj.Spec.Map("template")
	copied := map[string]string{}
	for _, part := range [...]string{"labels", "annotations"} {
		values := template.Map("metadata", part)
		for key := range values {
			switch at := values.Time(key).UTC(); {
			case key == "flagger-id", strings.Contains(key, "toolkit.fluxcd.io"):
			case strings.HasSuffix(key, "/restartedAt") && !at.IsZero():
				target.restartedAt = slices.MaxFunc([]time.Time{at, target.restartedAt}, time.Time.Compare)
			case part == "labels" && obj.Spec.Map("selector", "matchLabels")[key] != nil:
				// It cannot change, and Flagger adds its suffix to one of these.
			default:
				copied[part+"/"+key] = values.String(key)
			}
		}
	}
	target.digest = checksum([]any{copied, withoutFlaggersEdits(field.Whole(map[string]any(template.Map("spec"))), false)})
	return target
}

// renamedIn are the fields of a pod's spec in which Flagger adds its suffix.
var renamedIn = []string{"configMap", "configMapKeyRef", "configMapRef", "secret", "secretKeyRef", "secretRef", "labelSelector"}

// withoutFlaggersEdits returns a part of a pod's spec as it is in both a target and its primary.
func withoutFlaggersEdits(value any, renamed bool) any {
	switch value := value.(type) {
	case map[string]any:
		plain := make(map[string]any, len(value))
		for key, inner := range value {
			if key != "flagger.app/scale-to-zero" {
				plain[key] = withoutFlaggersEdits(inner, renamed && key != "key" && key != "items" || slices.Contains(renamedIn, key))
			}
		}
		if selector, ok := plain["nodeSelector"].(map[string]any); ok && len(selector) == 0 {
			delete(plain, "nodeSelector")
		}
		return plain
	case []any:
		plain := make([]any, len(value))
		for i, inner := range value {
			plain[i] = withoutFlaggersEdits(inner, renamed)
		}
		return plain
	case string:
		for renamed && strings.HasSuffix(value, primarySuffix) {
			value = strings.TrimSuffix(value, primarySuffix)
		}
		return value
	}
	return value
}

// keepServiceTarget leaves out the addresses and node ports, which no two Services share.
func keepServiceTarget(obj field.Object, _ time.Time) Object {
	routing := []any{obj.Spec["selector"], obj.Spec["externalName"]}
	for _, port := range obj.Spec.Maps("ports") {
		routing = append(routing, port["name"], port["protocol"], port["port"], port["targetPort"])
	}
	return canaryTarget{name: obj.Metadata.String("name"), release: release{digest: checksum(routing)}}
}

func keepKnativeTarget(obj field.Object, _ time.Time) Object {
	latest := obj.Status.String("latestCreatedRevisionName")
	if obj.Stale() {
		latest = "a revision that has no name yet"
	}
	return canaryTarget{
		name: obj.Metadata.String("name"), release: release{digest: latest},
		promoted: release{digest: obj.Metadata.Map("annotations").String("flagger.app/primary-revision")},
	}
}

var trackedConfigs = &Kind{
	GVK: corev1.SchemeGroupVersion.WithKind("ConfigMap"), Resource: "configmaps", ByName: true, Applied: true,
	Keep: func(obj field.Object, _ time.Time) Object {
		return trackedConfig{name: obj.Metadata.String("name"), checksum: checksum(obj.Root["data"])}
	},
}

type trackedConfig struct{ name, checksum string }

func (c trackedConfig) Keys() []string { return []string{c.name} }

// checksum is in the form of a Canary's status.trackedConfigs.
func checksum(decoded any) string {
	encoded, _ := json.Marshal(decoded)
	sum := sha256.Sum256(encoded)
	return hex.EncodeToString(sum[:8])
}
