// Package heartbeat lets a reader tell whether a stored status is being kept live.
//
// Each serving process renews a beat that says which groups it serves. Beats are
// annotations of a Lease with a fixed name, so that RBAC can open just that to
// everyone. A process uses the Lease in SharedNamespace, which no tenant can
// write, or else the one in a namespace of its own. The field manager of its
// status writes names the namespace, and a group trusts no Lease but those two.
// All times are the API server's.
package heartbeat

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
)

const (
	// LeaseName is the same in every namespace.
	LeaseName = "rollcall-heartbeat"
	// SharedNamespace is in every cluster, and outlasts an uninstall.
	SharedNamespace = metav1.NamespacePublic
	// IdentitySuffix ends the identity under which a process that beats holds an election's lease.
	IdentitySuffix = "_heartbeat"

	// Interval is how often a beat is renewed.
	Interval = 5 * time.Second
	// overdueAfter allows for one lost beat.
	overdueAfter = 12 * time.Second
	// expiresAfter outlasts the 18 s in which a standby replaces a leader that was killed.
	expiresAfter = 30 * time.Second

	annotationPrefix = "heartbeat.rollcall.dev/"
	// maxExcepted and maxExpired keep the Lease small.
	maxExcepted = 200
	maxExpired  = 32
)

// Shard is the groups that a process serves. The zero value is all.
type Shard struct {
	Namespace string `json:"namespace,omitempty"`
	Filter    string `json:"watchFilter,omitempty"`

	// selector is Filter, parsed, or nil.
	selector labels.Selector
}

// NewShard takes an empty namespace, and a nil filter, for all.
func NewShard(namespace string, filter labels.Selector) Shard {
	shard := Shard{Namespace: namespace, selector: filter}
	if filter != nil {
		shard.Filter = filter.String()
	}
	return shard
}

func (s Shard) serves(group metav1.Object) bool {
	return (s.Namespace == "" || s.Namespace == group.GetNamespace()) && (s.selector == nil || s.selector.Matches(labels.Set(group.GetLabels())))
}

// annotation is the same for the replicas of a shard, and across restarts.
func (s Shard) annotation() string {
	return fmt.Sprintf("%s%.6x", annotationPrefix, sha256.Sum256([]byte(s.Namespace+"/"+s.Filter)))
}

// beat says that a shard's statuses were live at a time.
type beat struct {
	Shard
	Time time.Time `json:"time"`
	// Election is the lease that its replicas compete for, if they do.
	Election *types.NamespacedName `json:"election,omitempty"`
	// Except has the digests of groups, or of whole namespaces, that were out of date.
	Except []string `json:"except,omitempty"`
}

// beatsIn returns the beats among a Lease's annotations, by key. It skips what it cannot read.
func beatsIn(annotations map[string]string) map[string]beat {
	beats := map[string]beat{}
	for key, text := range annotations {
		var b beat
		if !strings.HasPrefix(key, annotationPrefix) || json.Unmarshal([]byte(text), &b) != nil {
			continue
		}
		if filter, err := labels.Parse(b.Filter); err == nil {
			b.selector = filter
			beats[key] = b
		}
	}
	return beats
}

// expired is true also for a beat from the future, which a clock that was set back leaves.
func (b beat) expired(now time.Time) bool { return now.Sub(b.Time).Abs() >= expiresAfter }

// excepts can name a group of another shard, since mirrors are not sharded.
func (b beat) excepts(group metav1.Object) bool {
	return len(b.Except) > 0 && (slices.Contains(b.Except, digest(group.GetNamespace(), group.GetName())) ||
		b.serves(group) && slices.Contains(b.Except, digest(group.GetNamespace(), "")))
}

// digest hides a name, since everyone may read the Lease. It is too long to find another name for.
func digest(namespace, name string) string {
	sum := sha256.Sum256([]byte(namespace + "/" + name))
	return base64.RawURLEncoding.EncodeToString(sum[:12])
}

// exceptions returns sorted digests, and whether they fit in a beat. To make
// them fit, the namespaces with the most groups are named as a whole.
func exceptions(groups []types.NamespacedName) (digests []string, fit bool) {
	names := map[string][]string{}
	for _, group := range groups {
		names[group.Namespace] = append(names[group.Namespace], group.Name)
	}
	fullestFirst := slices.SortedFunc(maps.Keys(names), func(a, b string) int {
		return cmp.Or(cmp.Compare(len(names[b]), len(names[a])), cmp.Compare(a, b))
	})
	excess := len(groups) - maxExcepted
	for _, namespace := range fullestFirst {
		if excess > 0 {
			excess, names[namespace] = excess-len(names[namespace])+1, []string{""}
		}
		for _, name := range names[namespace] {
			digests = append(digests, digest(namespace, name))
		}
	}
	slices.Sort(digests)
	return digests, excess <= 0
}

// record stores a beat among a Lease's annotations, and drops all but the latest expired ones.
func record(annotations map[string]string, renewed beat) error {
	expired := beatsIn(annotations)
	maps.DeleteFunc(expired, func(_ string, b beat) bool { return !b.expired(renewed.Time) })
	latestFirst := slices.SortedFunc(maps.Keys(expired), func(a, b string) int { return expired[b].Time.Compare(expired[a].Time) })
	for _, key := range latestFirst[min(len(latestFirst), maxExpired):] {
		delete(annotations, key)
	}
	text, err := json.Marshal(renewed)
	annotations[renewed.annotation()] = string(text)
	return err
}
