package chaos

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"rollcall.dev/rollcall/e2e/framework/objects"
	"rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

const (
	groupCount     = 12
	membersPerKind = 4
	// canary names an object of each kind, and the group that lists them.
	canary = "canary"
)

// changer changes the cluster at random, and records each state in a history.
type changer struct {
	*history
	random *rand.Rand
}

func pick[T any](random *rand.Rand, from []T) T { return from[random.IntN(len(from))] }

func groupName(index int) string { return fmt.Sprint("group-", index) }

func (c changer) anyMember() v1alpha1.ObjectRef {
	return refTo(pick(c.random, allKinds), fmt.Sprint("member-", c.random.IntN(membersPerKind)))
}

func (c changer) populate() {
	for _, kind := range customKinds {
		c.installCRD(kind)
	}
	canaries := v1alpha1.ResourceGroupSpec{Resources: []v1alpha1.ObjectRef{refTo(allKinds[0], "never-created")}}
	for _, kind := range allKinds {
		canaries.Resources = append(canaries.Resources, refTo(kind, canary))
	}
	c.setSpec(canary, canaries)
	for index := range groupCount {
		c.respecify(index)
	}
	for range 4 * membersPerKind {
		c.mend(c.anyMember())
	}
}

func (c changer) changeSomeThings() {
	for range changesPerRound {
		c.changeSomething()
	}
}

// flicker makes a group that is not Ready healthy for a moment. A controller that replays its backlog turns it Ready.
func (c changer) flicker() {
	for _, index := range c.random.Perm(groupCount) {
		if leaves := c.leaves(groupName(index)); len(leaves) > 0 && !saysReady(c.now().groups[groupName(index)]) {
			c.mendAll(leaves)
			c.spoil(pick(c.random, leaves))
			return
		}
	}
}

func (c changer) changeSomething() {
	index := c.random.IntN(groupCount)
	switch roll := c.random.IntN(100); {
	case roll < 25:
		c.tempt(groupName(index))
	case roll < 45:
		c.mendAll(c.leaves(groupName(index)))
	case roll < 70:
		c.spoil(c.anyMember())
	case roll < 88:
		c.respecify(index)
	case roll < 92:
		c.change("deleting a group", func() error {
			return client.IgnoreNotFound(c.cluster.Client.Delete(c.ctx, objects.Group(namespace, groupName(index))))
		})
	case roll < 96:
		c.switchVersion(pick(c.random, customKinds))
	default:
		c.removeCRD(pick(c.random, customKinds))
	}
}

// tempt spoils one member of a group, a hidden one if it can, and then mends
// the rest. A controller that trusts what it last saw turns the group Ready.
func (c changer) tempt(name string) {
	leaves := c.leaves(name)
	if len(leaves) == 0 {
		return
	}
	victim := leaves[len(leaves)-1]
	for _, ref := range leaves {
		if c.blind[ref.Kind] && c.now().member(ref) == v1alpha1.Current {
			victim = ref
		}
	}
	c.spoil(victim)
	c.mendAll(slices.DeleteFunc(leaves, func(ref v1alpha1.ObjectRef) bool { return ref == victim }))
}

func (c changer) mendAll(refs []v1alpha1.ObjectRef) {
	for _, ref := range refs {
		c.mend(ref)
	}
}

// leaves returns the members of a group, and then those of its subgroups.
func (c changer) leaves(name string) []v1alpha1.ObjectRef {
	group := cmp.Or(c.now().groups[name], &v1alpha1.ResourceGroup{})
	leaves := slices.Clone(group.Spec.Resources)
	for _, subgroup := range group.Spec.Subgroups {
		leaves = append(leaves, c.leaves(subgroup.Name)...)
	}
	return leaves
}

// respecify lists only later groups as subgroups, so there is no cycle.
func (c changer) respecify(index int) {
	var spec v1alpha1.ResourceGroupSpec
	for range 1 + c.random.IntN(3) {
		if ref := c.anyMember(); !slices.Contains(spec.Resources, ref) {
			spec.Resources = append(spec.Resources, ref)
		}
	}
	if later := index + 1 + c.random.IntN(groupCount); later < groupCount {
		spec.Subgroups = []v1alpha1.GroupRef{{Namespace: namespace, Name: groupName(later)}}
	}
	c.setSpec(groupName(index), spec)
}

func (c changer) setSpec(name string, spec v1alpha1.ResourceGroupSpec) {
	c.change("writing a group", func() error {
		group := objects.Group(namespace, name)
		_, err := controllerutil.CreateOrUpdate(c.ctx, c.cluster.Client, group, func() error {
			group.Spec = spec
			return nil
		})
		return err
	})
}

// flipCanaries goes last in a round. Watches are ordered, so a controller that
// shows every flip has seen every change.
func (c changer) flipCanaries() {
	for _, kind := range c.now().servedKinds() {
		ref := refTo(kind, canary)
		c.eventually("flipping a canary", func() error {
			if c.now().member(ref) == v1alpha1.NotFound {
				return c.create(ref)
			}
			return c.delete(ref)
		})
	}
	c.states = append(c.states, c.readTruth())
}

func twoVersionCRD(kind schema.GroupKind) *apiextensionsv1.CustomResourceDefinition {
	crd, spare := objects.CRD(kind.Group, kind.Kind), objects.CRDVersion("v2")
	spare.Served, spare.Storage = false, false
	crd.Spec.Versions = append(crd.Spec.Versions, spare)
	return crd
}

func (c changer) installCRD(kind schema.GroupKind) {
	c.change("installing a CRD", func() error { return c.cluster.InstallCRD(c.ctx, twoVersionCRD(kind)) })
}

func (c changer) removeCRD(kind schema.GroupKind) {
	c.change("removing a CRD", func() error {
		if err := c.cluster.Client.Delete(c.ctx, twoVersionCRD(kind)); err != nil {
			return client.IgnoreNotFound(err)
		}
		return errors.New("it is still there")
	})
}

func (c changer) switchVersion(kind schema.GroupKind) {
	old := c.now().served[kind.Kind]
	if old == "" {
		c.installCRD(kind)
		return
	}
	c.change("switching a CRD's version", func() error {
		crd := twoVersionCRD(kind)
		_, err := controllerutil.CreateOrUpdate(c.ctx, c.cluster.Client, crd, func() error {
			for i, version := range crd.Spec.Versions {
				crd.Spec.Versions[i].Served = version.Name != old
			}
			return nil
		})
		return err
	})
}
