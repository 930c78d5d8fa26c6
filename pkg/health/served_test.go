package health_test

import (
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"

	"rollcall.dev/rollcall/pkg/health"
)

// client-go may be newer than the API server of the end-to-end tests, and so know more kinds.
func TestEveryKindThatClientGoKnowsIsDecidedAsKubernetesOwn(t *testing.T) {
	t.Parallel()
	notResources := map[string]bool{"Scale": true, "TokenRequest": true, "RangeAllocation": true}
	checked := 0
	for gvk := range scheme.Scheme.AllKnownTypes() {
		typed, err := scheme.Scheme.New(gvk)
		if err != nil {
			t.Fatal(err)
		}
		removed, subresource := gvk.Group == "extensions", notResources[gvk.Kind] || gvk.Group == "policy" && gvk.Kind == "Eviction"
		if _, err := meta.Accessor(typed); err != nil || gvk.Version == runtime.APIVersionInternal || removed || subresource {
			continue
		}
		checked++
		if v := health.NewJudge().Judge(object(t, gvk.GroupVersion().String()+" "+gvk.Kind, ""), health.Facts{Now: now}); v.DecidedBy != health.DecidedByKubernetes {
			t.Errorf("%s is decided by %s", gvk, v.DecidedBy)
		}
	}
	if checked < 60 {
		t.Errorf("found only %d kinds", checked)
	}
}

func TestKubernetesRarerKinds(t *testing.T) {
	t.Parallel()
	for typeName, wants := range map[string]map[string]string{
		"certificates.k8s.io/v1 CertificateSigningRequest": {
			``:                          "InProgress Pending: nobody has approved it",
			conditions("Approved=True"): "InProgress Pending: it is approved, but its signer has not signed it",
			`certificate: LS0t, ` + conditions("Approved=True"):   "Current",
			conditions("Denied=True/Policy"):                      "Failed Policy: about Denied",
			conditions("Approved=True", "Failed=True/BadRequest"): "Failed BadRequest",
		},
		"certificates.k8s.io/v1beta1 PodCertificateRequest":       {``: "InProgress", conditions("Issued=True"): "Current", conditions("Denied=True"): "Failed"},
		"storagemigration.k8s.io/v1beta1 StorageVersionMigration": {conditions("Running=True"): "InProgress", conditions("Running=False", "Succeeded=True"): "Current", conditions("Failed=True"): "Failed"},
		"lifecycle.k8s.io/v1alpha1 EvictionRequest":               {conditions("TargetEvicted=False", "Failed=False"): "InProgress", conditions("TargetEvicted=True"): "Current"},
		"resource.k8s.io/v1alpha3 ResourcePoolStatusRequest":      {``: "InProgress", conditions("Complete=True"): "Current"},
		"flowcontrol.apiserver.k8s.io/v1 FlowSchema":              {``: "InProgress NoStatus", conditions("Dangling=False/Found"): "Current"},
		"admissionregistration.k8s.io/v1 ValidatingAdmissionPolicy": {
			``: "Current", `observedGeneration: 2, typeChecking: {}`: "Current",
			`typeChecking: {expressionWarnings: [{fieldRef: spec.x, warning: no such field}]}`: "Current TypeCheckFailed: spec.x: no such field",
		},
		"networking.k8s.io/v1 ServiceCIDR":                  {``: "InProgress NoStatus", conditions("Ready=True"): "Current"},
		"internal.apiserver.k8s.io/v1alpha1 StorageVersion": {conditions("AllEncodingVersionsEqual=True"): "Current", conditions("AllEncodingVersionsEqual=False"): "InProgress"},
		"storage.k8s.io/v1 VolumeAttachment":                {`attached: false`: "InProgress Pending", `attached: true`: "Current"},
		"resource.k8s.io/v1 ResourceClaim": {
			``: "Current WaitForFirstConsumer", `allocation: {}`: "Current",
			`allocation: {}, devices: [{}, {` + conditions("Ready=False/NoLink") + `}]`: "InProgress NoLink",
		},
		"resource.k8s.io/v1 DeviceTaintRule": {``: "Current", conditions("EvictionInProgress=False"): "Current", conditions("EvictionInProgress=True"): "InProgress"},
		"scheduling.k8s.io/v1beta1 PodGroup": {
			``: "Current WaitForFirstConsumer", conditions("PodGroupInitiallyScheduled=True"): "Current", conditions("PodGroupScheduled=False/Unschedulable"): "InProgress Unschedulable",
		},
	} {
		checkStatuses(t, typeName, wants)
	}
	checkRows(t, health.NewJudge(), "v1 ComponentStatus", []row{{"healthy", conditions("Healthy=True"), "Current"}, {"unhealthy", conditions("Healthy=False"), "InProgress"}})
	checkTimeline(t, "policy/v1 PodDisruptionBudget", `status: {conditions: [{type: DisruptionAllowed, status: "False", reason: SyncFailed, lastTransitionTime: NOW}]}`,
		health.Facts{}, time.Minute, "InProgress SyncFailed", "Failed SyncFailed")
	checkStuck(t, "flowcontrol.apiserver.k8s.io/v1 FlowSchema", `status: {conditions: [{type: Dangling, status: "True", lastTransitionTime: NOW}]}`, "InProgress Dangling", "Failed Dangling")
	checkStuck(t, "storage.k8s.io/v1 VolumeAttachment", `metadata: {creationTimestamp: NOW}, status: {attachError: {message: busy}}`, "InProgress FailedAttachVolume: busy", "Failed FailedAttachVolume: busy")
}
