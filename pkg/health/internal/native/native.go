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
