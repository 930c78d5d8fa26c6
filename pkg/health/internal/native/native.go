// Package native judges the kinds that Kubernetes itself serves.
package native

import (
	"iter"
	"maps"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"rollcall.dev/rollcall/internal/field"
	"rollcall.dev/rollcall/internal/podstate"
	"rollcall.dev/rollcall/pkg/health/internal/finding"
)

type judge func(obj field.Object, now time.Time) finding.Finding

// timeless is for the kinds whose timestamps are the control plane's own.
func timeless(read func(field.Object) finding.Finding) judge {
	return func(obj field.Object, _ time.Time) finding.Finding { return read(obj) }
}

var judges = map[schema.GroupKind]judge{
	{Kind: "Binding"}:               timeless(exists),
	{Kind: "ComponentStatus"}:       timeless(component),
	{Kind: "Namespace"}:             timeless(exists),
	{Kind: "Node"}:                  timeless(node),
	{Kind: "PersistentVolume"}:      timeless(volume),
	{Kind: "PersistentVolumeClaim"}: timeless(claim),
	{Kind: "Pod"}:                   pod,
	{Kind: "ReplicationController"}: timeless(replicaSet),
	{Kind: "ResourceQuota"}:         timeless(exists),
	{Kind: "Service"}:               timeless(exists),

	{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition"}: timeless(definition),
	{Group: "apiregistration.k8s.io", Kind: "APIService"}:             timeless(apiService),
	{Group: "apps", Kind: "DaemonSet"}:                                timeless(daemonSet),
	{Group: "apps", Kind: "Deployment"}:                               timeless(deployment),
	{Group: "apps", Kind: "ReplicaSet"}:                               timeless(replicaSet),
	{Group: "apps", Kind: "StatefulSet"}:                              timeless(statefulSet),
	{Group: "autoscaling", Kind: "HorizontalPodAutoscaler"}:           timeless(autoscaler),
	{Group: "batch", Kind: "CronJob"}:                                 timeless(cronJob),
	{Group: "batch", Kind: "Job"}:                                     timeless(job),
	{Group: "networking.k8s.io", Kind: "Ingress"}:                     timeless(exists),
	{Group: "policy", Kind: "PodDisruptionBudget"}:                    timeless(disruptionBudget),
	{Group: "storage.k8s.io", Kind: "StorageClass"}:                   timeless(exists),

	// The kinds that few applications ship.
	{Group: "admissionregistration.k8s.io", Kind: "MutatingAdmissionPolicy"}:    timeless(exists),
	{Group: "admissionregistration.k8s.io", Kind: "ValidatingAdmissionPolicy"}:  timeless(admissionPolicy),
	{Group: "certificates.k8s.io", Kind: "CertificateSigningRequest"}:           timeless(signingRequest),
	{Group: "certificates.k8s.io", Kind: "PodCertificateRequest"}:               doneWhen("Issued"),
	{Group: "coordination.k8s.io", Kind: "LeaseCandidate"}:                      timeless(exists),
	{Group: "flowcontrol.apiserver.k8s.io", Kind: "FlowSchema"}:                 timeless(flowSchema),
	{Group: "flowcontrol.apiserver.k8s.io", Kind: "PriorityLevelConfiguration"}: timeless(exists),
	{Group: "internal.apiserver.k8s.io", Kind: "StorageVersion"}:                timeless(storageVersion),
	{Group: "lifecycle.k8s.io", Kind: "Eviction"}:                               doneWhen("TargetEvicted"),
	{Group: "lifecycle.k8s.io", Kind: "EvictionRequest"}:                        doneWhen("TargetEvicted"),
	{Group: "networking.k8s.io", Kind: "ServiceCIDR"}:                           timeless(serviceCIDR),
	{Group: "resource.k8s.io", Kind: "DeviceTaintRule"}:                         timeless(deviceTaint),
	{Group: "resource.k8s.io", Kind: "ResourceClaim"}:                           timeless(deviceClaim),
	{Group: "resource.k8s.io", Kind: "ResourcePoolStatusRequest"}:               doneWhen("Complete"),
	{Group: "scheduling.k8s.io", Kind: "CompositePodGroup"}:                     timeless(podGroup),
	{Group: "scheduling.k8s.io", Kind: "PodGroup"}:                              timeless(podGroup),
	{Group: "scheduling.k8s.io", Kind: "Workload"}:                              timeless(exists),
	{Group: "storage.k8s.io", Kind: "VolumeAttachment"}:                         timeless(attachment),
	{Group: "storagemigration.k8s.io", Kind: "StorageVersionMigration"}:         doneWhen("Succeeded"),

	// These are answered and never stored, so only a manifest can have one.
	{Group: "authentication.k8s.io", Kind: "SelfSubjectReview"}:       timeless(exists),
	{Group: "authentication.k8s.io", Kind: "TokenReview"}:             timeless(exists),
	{Group: "authorization.k8s.io", Kind: "LocalSubjectAccessReview"}: timeless(exists),
	{Group: "authorization.k8s.io", Kind: "SelfSubjectAccessReview"}:  timeless(exists),
	{Group: "authorization.k8s.io", Kind: "SelfSubjectRulesReview"}:   timeless(exists),
	{Group: "authorization.k8s.io", Kind: "SubjectAccessReview"}:      timeless(exists),
}

// Judge judges obj, unless gk is not one of Kinds.
func Judge(gk schema.GroupKind, obj field.Object, now time.Time, stuckAfter time.Duration) (finding.Finding, bool) {
	judge, ok := judges[gk]
	switch {
	case !ok:
		return finding.Finding{}, false
	case obj.Stale():
		return finding.Stale(), true
	}
	patience := podstate.PatienceOf(obj)
	return judge(obj, now).WithPatience(patience.StuckAfter(stuckAfter), patience.Complaint()), true
}

// Kinds returns the kinds that Judge knows, in no order.
func Kinds() iter.Seq[schema.GroupKind] { return maps.Keys(judges) }

// exists is for kinds whose status says nothing about health. Many working
// clusters never give an Ingress or a LoadBalancer Service an address.
func exists(field.Object) finding.Finding { return finding.Current() }
