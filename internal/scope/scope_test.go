package scope

import (
	"fmt"
	"slices"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/discovery/fake"
	clienttesting "k8s.io/client-go/testing"

	"rollcall.dev/rollcall/internal/typeresolver"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// home is the namespace of the group that lists the members.
const home = "shop"

func servedKinds(t *testing.T) *typeresolver.Snapshot {
	t.Helper()
	verbs := []string{"list", "watch"}
	clusters := []metav1.APIResource{{Kind: "Cluster", Name: "clusters", Namespaced: true, Verbs: verbs}}
	snapshot, err := typeresolver.Discover(t.Context(), &fake.FakeDiscovery{Fake: &clienttesting.Fake{Resources: []*metav1.APIResourceList{
		{GroupVersion: "v1", APIResources: []metav1.APIResource{
			{Kind: "Secret", Name: "secrets", Namespaced: true, Verbs: verbs},
			{Kind: "Namespace", Name: "namespaces", ShortNames: []string{"ns"}, Verbs: verbs},
			{Kind: "Binding", Name: "bindings", Namespaced: true, Verbs: []string{"create"}},
		}},
		{GroupVersion: "apps/v1", APIResources: []metav1.APIResource{
			{Kind: "Deployment", Name: "deployments", ShortNames: []string{"deploy"}, Namespaced: true, Verbs: verbs},
		}},
		{GroupVersion: "kpt.dev/v1alpha1", APIResources: []metav1.APIResource{
			{Kind: "ResourceGroup", Name: "resourcegroups", ShortNames: []string{"rg"}, Namespaced: true, Verbs: verbs},
		}},
		{GroupVersion: "a.io/v1", APIResources: clusters},
		{GroupVersion: "b.io/v1", APIResources: clusters},
	}}})
	if err != nil {
		t.Fatal(err)
	}
	return snapshot
}

// policies maps each policy to the reason that it gives for a member outside
// home. An empty reason means that the group sees the member.
var policies = map[string]struct {
	Policy
	reason string
}{
	"no list":                    {Policy{}, ""},
	"an empty list":              {Policy{Trusted: []string{}}, ReasonForbidden},
	"listed":                     {Policy{Trusted: []string{"platform", home}}, ""},
	"only the target is listed":  {Policy{Trusted: []string{"bank"}}, ReasonForbidden},
	"similar names are listed":   {Policy{Trusted: []string{"sho", "shops", "sh*", ""}}, ReasonForbidden},
	"a star":                     {Policy{Trusted: []string{"platform", AllNamespaces}}, ""},
	"--namespace":                {Policy{Namespace: home}, ReasonOutsideNamespace},
	"--namespace, and a star":    {Policy{Namespace: home, Trusted: []string{AllNamespaces}}, ReasonOutsideNamespace},
	"--namespace, and untrusted": {Policy{Namespace: home, Trusted: []string{}}, ReasonForbidden},
}

// The spellings of a kind, as API group and kind.
var (
	deployments = [][2]string{
		{"apps", "Deployment"}, {"apps", "deployment"}, {"apps", "DEPLOYMENTS"}, {"apps", "deploy"}, {"", "Deployment"},
		{" ", "deploy"}, {"Apps", "Deployment"}, {"apps/v1", "Deployment"}, {" apps ", " Deployment\t"},
	}
	secrets    = [][2]string{{"", "Secret"}, {"core", "Secret"}, {"v1", "secrets"}, {"core/v1", "SECRET"}, {"/v1", "Secret"}}
	namespaces = [][2]string{{"", "Namespace"}, {"core", "ns"}, {"v1", " namespaces "}}
	groups     = [][2]string{
		{"kpt.dev", "ResourceGroup"}, {"", "rg"}, {"KPT.dev/v1alpha1", "resourcegroups"}, {" kpt.dev ", " RESOURCEGROUP "},
	}
)

func TestTenantBoundary(t *testing.T) {
	const inside, outside = true, false
	own := []string{home, "", " ", " shop\t"}
	cases := []struct {
		spellings  [][2]string
		namespaces []string
		inside     bool
		// id is the resolved identity, and visible what a group that sees the member is told.
		id, visible string
	}{
		{deployments, own, inside, "apps/Deployment/shop/web", "watched"},
		{deployments, []string{"bank", " bank\n"}, outside, "apps/Deployment/bank/web", "watched"},
		{secrets, own, inside, "/Secret/shop/web", "watched"},
		{secrets, []string{"bank", " bank\n"}, outside, "/Secret/bank/web", "watched"},
		{secrets, []string{"Shop"}, outside, "/Secret/Shop/web", "watched"},
		{secrets, []string{"*"}, outside, "/Secret/*/web", "watched"},
		{secrets, []string{"shop/../bank"}, outside, "/Secret/shop/../bank/web", "watched"},
		// A cluster-scoped object is outside, whatever namespace the spec gives it.
		{namespaces, append([]string{"bank"}, own...), outside, "/Namespace//web", "watched"},
		{groups, own, inside, "kpt.dev/ResourceGroup/shop/web", "subgroup"},
		{groups, []string{"bank", " bank\n"}, outside, "kpt.dev/ResourceGroup/bank/web", "subgroup"},
		{[][2]string{{"azure.io", "ResourceGroup"}}, []string{home}, inside, "azure.io/ResourceGroup/shop/web", "NotFound KindNotServed"},
		{[][2]string{{"", "Binding"}}, own, inside, "/Binding/shop/web", "Unknown NotWatchable"},
		{[][2]string{{"", "Binding"}}, []string{"bank"}, outside, "/Binding/bank/web", "Unknown NotWatchable"},
		// The scope of these kinds is not known, so only a namespace in the spec puts them outside.
		{[][2]string{{"c.io", "Widget"}}, []string{"", " "}, inside, "c.io/Widget//web", "NotFound KindNotServed"},
		{[][2]string{{"c.io", "Widget"}}, []string{home}, inside, "c.io/Widget/shop/web", "NotFound KindNotServed"},
		{[][2]string{{"c.io", "Widget"}}, []string{"bank"}, outside, "c.io/Widget/bank/web", "NotFound KindNotServed"},
		{[][2]string{{"", "Cluster"}}, []string{""}, inside, "/Cluster//web", "Unknown AmbiguousKind"},
		{[][2]string{{"", "Cluster"}}, []string{home}, inside, "/Cluster/shop/web", "Unknown AmbiguousKind"},
		{[][2]string{{"", "Cluster"}}, []string{"bank"}, outside, "/Cluster/bank/web", "Unknown AmbiguousKind"},
	}
	snapshot := servedKinds(t)
	for name, policy := range policies {
		t.Run(name, func(t *testing.T) {
			locator := NewLocator(policy.Policy, snapshot)
			for _, c := range cases {
				want := c.id + ": " + c.visible
				if !c.inside && policy.reason != "" {
					want = c.id + ": Unknown " + policy.reason
				}
				for _, spelling := range c.spellings {
					for _, namespace := range c.namespaces {
						ref := kpt.ObjectRef{Group: spelling[0], Kind: spelling[1], Namespace: namespace, Name: " web "}
						if got := describe(locator.Locate(home, ref)); got != want {
							t.Errorf("%#v: got %q, want %q", ref, got, want)
						}
					}
				}
			}
		})
	}
}

func describe(member Member) string {
	id := member.ID()
	text := fmt.Sprintf("%s/%s/%s/%s:", id.Group, id.Kind, id.Namespace, id.Name)
	if member.IsWatched() {
		text += " watched"
	}
	if member.IsSubgroup() {
		text += " subgroup"
	}
	if member.Kind.Status != "" {
		text += fmt.Sprint(" ", member.Kind.Status, " ", member.Kind.Reason)
	}
	return text
}

func TestALocatorKeepsTenantsApart(t *testing.T) {
	locator := NewLocator(Policy{Trusted: []string{"platform"}}, servedKinds(t))
	secret := kpt.ObjectRef{Kind: "Secret", Namespace: "bank", Name: "key"}
	for _, namespace := range []string{"platform", home, "bank", home, "platform"} {
		if got, want := locator.Locate(namespace, secret).IsWatched(), namespace != home; got != want {
			t.Errorf("a group in %s sees the Secret: %v, want %v", namespace, got, want)
		}
	}
}

func TestAHiddenMemberSaysNothingOfItsKind(t *testing.T) {
	locator := NewLocator(Policy{Trusted: []string{}}, servedKinds(t))
	for _, kind := range []string{"Secret", "Secert", "Cluster", "Binding", "Namespace"} {
		got := locator.Locate(home, kpt.ObjectRef{Kind: kind, Namespace: "bank", Name: "key"}).Kind.Message
		if want := "a group outside --trusted-namespaces sees only objects in its own namespace"; got != want {
			t.Errorf("%s: message = %q, want %q", kind, got, want)
		}
	}
}

func TestSubgroupsAcrossNamespaces(t *testing.T) {
	refs := []kpt.ObjectRef{
		{Kind: "rg", Name: "near"},
		{Group: "kpt.dev", Kind: "ResourceGroup", Namespace: "bank", Name: "far"},
		{Group: "azure.io", Kind: "ResourceGroup", Name: "unserved"},
		{Kind: "Secret", Name: "member"},
	}
	snapshot := servedKinds(t)
	for name, policy := range policies {
		want := []types.NamespacedName{{Namespace: home, Name: "near"}}
		if policy.reason == "" {
			want = append(want, types.NamespacedName{Namespace: "bank", Name: "far"})
		}
		if got := NewLocator(policy.Policy, snapshot).Subgroups(home, refs); !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", name, got, want)
		}
	}
}

func TestServes(t *testing.T) {
	shardA := labels.SelectorFromSet(labels.Set{"shard": "a"})
	unsharded, err := labels.Parse("!shard")
	if err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct {
		filter  labels.Selector
		labels  labels.Set
		deleted *metav1.Time
		want    bool
	}{
		"no filter":                  {want: true},
		"no filter, being deleted":   {deleted: &metav1.Time{}},
		"a match":                    {filter: shardA, labels: labels.Set{"shard": "a", "team": "x"}, want: true},
		"a match, being deleted":     {filter: shardA, labels: labels.Set{"shard": "a"}, deleted: &metav1.Time{}},
		"another shard":              {filter: shardA, labels: labels.Set{"shard": "b"}},
		"no labels":                  {filter: shardA},
		"no labels, negative filter": {filter: unsharded, want: true},
	} {
		group := &kpt.ResourceGroup{ObjectMeta: metav1.ObjectMeta{Namespace: home, Labels: c.labels, DeletionTimestamp: c.deleted}}
		// Trust limits what a group sees, not whether it is served.
		if got := (Policy{Filter: c.filter, Trusted: []string{}}).Serves(group); got != c.want {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}
