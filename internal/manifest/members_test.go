package manifest

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

var shop = kpt.GroupRef{Namespace: "prod", Name: "shop"}

const hook = "- {apiVersion: batch/v1, kind: Job, metadata: {generateName: test-, annotations: {helm.sh/hook: test}}}\n"

const owned = `- {apiVersion: v1, kind: Pod, metadata: {name: web-1, ownerReferences: [{kind: ReplicaSet, name: web, controller: true}]}}
- {apiVersion: v1, kind: Pod, metadata: {name: web-2, ownerReferences: [{kind: ReplicaSet, name: web, controller: true}]}}
`

func TestMembersAreWhatStaysInTheCluster(t *testing.T) {
	in := piped(hook + owned + `- {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}}
- {apiVersion: apps/v1beta1, kind: Deployment, metadata: {name: web, namespace: prod}}
- {apiVersion: v1, kind: Service, metadata: {name: web, namespace: edge, ownerReferences: [{kind: App, name: shop}]}}
- {apiVersion: kpt.dev/v1alpha1, kind: ResourceGroup, metadata: {name: shop}}
- {apiVersion: kpt.dev/v1, kind: Kptfile, metadata: {name: p, annotations: {config.kubernetes.io/local-config: "true"}}}
`)
	var notes []string
	in.Note = func(text string) { notes = append(notes, text) }
	members, err := in.Members(shop)
	var got []kpt.ObjectRef
	for _, member := range members {
		got = append(got, member.Ref)
	}
	if err != nil {
		t.Fatal(err)
	}
	want := []kpt.ObjectRef{{Group: "apps", Kind: "Deployment", Name: "web"}, {Kind: "Service", Namespace: "edge", Name: "web"}}
	wantNotes := []string{"left out Job test-: it is a Helm hook", "left out Kptfile p: it is local configuration", "left out Pod web-1 and 1 more: a controller owns each"}
	if diff := cmp.Diff(want, got) + cmp.Diff(wantNotes, notes); diff != "" {
		t.Error(diff)
	}
}

func TestOwnedObjectsCountOnlyIfThereIsNothingElse(t *testing.T) {
	for text, want := range map[string]int{hook + owned: 2, owned + "- " + otherJSON: 1} {
		if members, err := piped(text).MembersOrOwned(shop); err != nil || len(members) != want {
			t.Errorf("got %v, %v, want %d members of:\n%s", members, err, want, text)
		}
	}
}

func TestTheLastOfTwoManifestsHasTheTemplate(t *testing.T) {
	const web = "---\n{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {template: {spec: {containers: [{image: %s}]}}}}\n"
	both, err := piped(fmt.Sprintf(web+web, "old", "new")).Members(shop)
	last, _ := piped(fmt.Sprintf(web, "new")).Members(shop)
	if err != nil || !cmp.Equal(both, last) {
		t.Errorf("got %v, %v, want %v", both, err, last)
	}
}

func TestInputThatMakesNoGroup(t *testing.T) {
	for text, want := range map[string]string{
		owned:                         "no object in standard input can be a member",
		hook:                          "no object in standard input can be a member",
		"{apiVersion: v1, kind: Pod}": "this Pod has no metadata.name",
		"{apiVersion: kustomize.config.k8s.io/v1beta1, kind: Kustomization}": "give its directory to -k",
	} {
		_, err := piped(text).Members(shop)
		wantError(t, err, want)
	}
}
