// Package ownerlabels handles the labels that say whose a group is: which may be
// copied, how a group records the copies, and their names in metrics. It is pure.
package ownerlabels

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"

	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// maxKeys keeps a series within what every metric back end takes.
const maxKeys = 16

// Keys are valid keys of labels, sorted and each once.
type Keys []string

// Parse refuses keys that are invalid, too many, or the same as metric labels.
func Parse(given []string) (Keys, error) {
	keys := Keys(slices.Compact(slices.Sorted(slices.Values(given))))
	if len(keys) > maxKeys {
		return nil, fmt.Errorf("%d labels are over the limit of %d", len(keys), maxKeys)
	}
	byName := map[string]string{}
	for _, key := range keys {
		if len(validation.IsQualifiedName(key)) > 0 {
			return nil, fmt.Errorf("%q is not the key of a label, such as team or example.com/team", key)
		}
		name := MetricLabel(key)
		if other, taken := byName[name]; taken {
			return nil, fmt.Errorf("%s and %s would both be the metric label %s", other, key, name)
		}
		byName[name] = key
	}
	return keys, nil
}

// On a group, these labels would name another writer, or make a tool take the group for its own and prune it.
var (
	reservedKeys    = []string{kpt.LabelManagedBy, "app.kubernetes.io/instance"}
	reservedDomains = []string{
		"rollcall.dev", "cli-utils.sigs.k8s.io", "configsync.gke.io", "configmanagement.gke.io",
		"kustomize.toolkit.fluxcd.io", "helm.toolkit.fluxcd.io", "argocd.argoproj.io", "applyset.kubernetes.io", "kapp.k14s.io",
	}
)

// IsReserved reports whether Rollcall or a syncer acts on a group's label with that key.
func IsReserved(key string) bool {
	domain, _, hasDomain := strings.Cut(key, "/")
	return slices.Contains(reservedKeys, key) || hasDomain && slices.Contains(reservedDomains, domain)
}

// CheckCopying refuses keys that whoever labels a source must not set on its
// group. The filter of the shard may be nil.
func (k Keys) CheckCopying(shard labels.Selector) error {
	var requirements labels.Requirements
	if shard != nil {
		requirements, _ = shard.Requirements()
	}
	for _, key := range k {
		if IsReserved(key) {
			return fmt.Errorf("%s cannot be copied to groups: Rollcall or a syncer relies on it", key)
		}
		if slices.ContainsFunc(requirements, func(r labels.Requirement) bool { return r.Key() == key }) {
			return fmt.Errorf("%s cannot be copied to groups: --watch-filter relies on it, so a source could take its group out of the shard", key)
		}
	}
	return nil
}

// Pick returns those of the labels that have one of the keys, or nil.
func (k Keys) Pick(all map[string]string) (picked map[string]string) {
	for _, key := range k {
		if value, has := all[key]; has {
			if picked == nil {
				picked = map[string]string{}
			}
			picked[key] = value
		}
	}
	return picked
}
