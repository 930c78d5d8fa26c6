package chaos

import (
	"fmt"
	"net/http"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"rollcall.dev/rollcall/e2e/framework/objects"
	"rollcall.dev/rollcall/e2e/framework/proxy"
	"rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

const groupsPerWave = 30

// churn never uses a name twice, so whatever the controller keeps by name piles up.
type churn struct {
	*stage
	proxy                  *proxy.Proxy
	waves, groups, members int
}

// settleIn makes a group that stays, so that ConfigMaps are watched throughout.
func (c *churn) settleIn() {
	settings := objects.ConfigMap(namespace, "resident")
	c.create(settings, objects.Group(namespace, "resident", settings))
	c.await("resident", v1alpha1.ReasonAllCurrent)
}

// wave brings a CRD, members, groups and their parent, takes them through
// Ready, Stalled and Ready again across a fault, and removes them all.
func (c *churn) wave(atPeak func()) {
	c.waves++
	name := fmt.Sprint("wave-", c.waves)
	crd := objects.CRD(name+".example.com", "Cog")
	c.must(c.cluster.InstallCRD(c.ctx, crd))
	cog, web := objects.Custom(crd, namespace, name), objects.Deployment(namespace, name, "web:1")
	members, parent := []client.Object{cog, web}, objects.Group(namespace, name)
	groups := []client.Object{parent}
	for i := range groupsPerWave {
		settings := objects.ConfigMap(namespace, fmt.Sprint(name, "-", i))
		members, groups = append(members, settings), append(groups, objects.Group(namespace, settings.Name, settings, cog, web))
		parent.Spec.Subgroups = append(parent.Spec.Subgroups, v1alpha1.GroupRef{Name: settings.Name})
	}
	all := slices.Concat(groups, members)
	c.create(all...)
	c.await(name, v1alpha1.ReasonAllCurrent)

	c.setImage(web, "web:broken")
	c.setVerdict(cog, v1alpha1.Failed)
	c.await(name, string(v1alpha1.Failed))
	atPeak()
	heal := c.proxy.Fail(proxy.For("cogs"), proxy.Answer{Code: http.StatusInternalServerError})
	if c.waves%3 == 1 {
		c.proxy.Cut()
	}
	c.setImage(web, "web:2")
	c.setVerdict(cog, v1alpha1.Current)
	heal()
	c.await(name, v1alpha1.ReasonAllCurrent)

	for _, object := range append(all, crd) {
		c.must(c.cluster.Client.Delete(c.ctx, object))
	}
	for _, orphans := range []client.Object{&appsv1.ReplicaSet{}, &corev1.Pod{}} {
		c.must(c.cluster.Client.DeleteAllOf(c.ctx, orphans, client.InNamespace(namespace), client.GracePeriodSeconds(0)))
	}
	c.groups, c.members = c.groups+len(groups), c.members+len(members)
}

func (c *churn) create(all ...client.Object) {
	for _, object := range all {
		c.must(c.cluster.Client.Create(c.ctx, object))
	}
}

func (c *churn) setImage(deployment *appsv1.Deployment, image string) {
	before := deployment.DeepCopy()
	deployment.Spec.Template.Spec.Containers[0].Image = image
	c.must(c.cluster.Client.Patch(c.ctx, deployment, client.MergeFrom(before)))
}

func (c *churn) setVerdict(object *unstructured.Unstructured, verdict v1alpha1.Status) {
	objects.SetVerdict(object, verdict)
	c.must(c.cluster.Client.Status().Update(c.ctx, object))
}

func (c *churn) await(name, readyReason string) {
	c.t.Helper()
	c.eventually(name+" to be "+readyReason, func() error {
		group := &v1alpha1.ResourceGroup{}
		if err := c.cluster.Client.Get(c.ctx, client.ObjectKey{Namespace: namespace, Name: name}, group); err != nil {
			return err
		}
		if ready := v1alpha1.FindCondition(group.Status.Conditions, v1alpha1.ConditionReady); ready == nil || ready.Reason != readyReason {
			return fmt.Errorf("it has %s", storedSummary(group.Status))
		}
		return nil
	})
}
