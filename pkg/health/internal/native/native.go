// Package native judges the kinds that Kubernetes itself serves.
package native

import (
	"iter"
	"maps"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"rollcall.dev/rollcall/internal/field"
	"rollcall.dev/rollcall/pkg/health/internal/finding"
)

var judges = map[schema.GroupKind]func(field.Object) finding.Finding{
	{Kind: "Namespace"}:             exists,
	{Kind: "Node"}:                  node,
	{Kind: "PersistentVolume"}:      volume,
	{Kind: "PersistentVolumeClaim"}: claim,
	{Kind: "Pod"}:                   pod,
	{Kind: "ReplicationController"}: replicaSet,
	{Kind: "ResourceQuota"}:         exists,
	{Kind: "Service"}:               exists,

	{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition"}: definition,
	{Group: "apiregistration.k8s.io", Kind: "APIService"}:             apiService,
	{Group: "apps", Kind: "DaemonSet"}:                                daemonSet,
	{Group: "apps", Kind: "Deployment"}:                               deployment,
	{Group: "apps", Kind: "ReplicaSet"}:                               replicaSet,
	{Group: "apps", Kind: "StatefulSet"}:                              statefulSet,
	{Group: "autoscaling", Kind: "HorizontalPodAutoscaler"}:           autoscaler,
	{Group: "batch", Kind: "CronJob"}:                                 cronJob,
	{Group: "batch", Kind: "Job"}:                                     job,
	{Group: "networking.k8s.io", Kind: "Ingress"}:                     exists,
	{Group: "policy", Kind: "PodDisruptionBudget"}:                    disruptionBudget,
	{Group: "storage.k8s.io", Kind: "StorageClass"}:                   exists,
}

// Judge judges obj, unless gk is not one of Kinds.
func Judge(gk schema.GroupKind, obj field.Object) (finding.Finding, bool) {
	judge, ok := judges[gk]
	switch {
	case !ok:
		return finding.Finding{}, false
	case obj.Stale():
		return finding.Stale(), true
	}
	return judge(obj), true
}

// Kinds returns the kinds that Judge knows, in no order.
func Kinds() iter.Seq[schema.GroupKind] { return maps.Keys(judges) }

// exists is for kinds whose status says nothing about health. Many working
// clusters never give an Ingress or a LoadBalancer Service an address.
func exists(field.Object) finding.Finding { return finding.Current() }
