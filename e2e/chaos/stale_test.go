package chaos

import (
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"rollcall.dev/rollcall/e2e/framework/objects"
	"rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// These faults give the controller no error, and leave it with what is no longer so.

const (
	// shortPause leaves the leader its lease.
	shortPause = 6 * time.Second
	// apart keeps undecodable objects from the oracle. The controller's watches span all namespaces.
	apart = "undecodable"
)

func (r *round) pause(paused replica) (resume func()) {
	r.blindAll()
	r.paused = true
	resume, err := paused.Pause()
	r.must(err)
	return resume
}

// pauseBoth has the same leader go on, with a backlog.
func (r *round) pauseBoth() (heal func()) {
	leader, standby := r.roles()
	resumeStandby, resumeLeader, ends := r.pause(standby), r.pause(leader), time.After(shortPause)
	return func() {
		<-ends
		r.changedUntil = time.Now()
		resumeLeader()
		resumeStandby()
	}
}

// pauseLeader wakes the old leader, with its backlog, beside the new one.
func (r *round) pauseLeader() (heal func()) {
	leader, standby := r.roles()
	mark, resume := standby.proxy.Mark(), r.pause(leader)
	// The standby must not see the changes as they are made, or it could rightly write any of them.
	resumeStandby := r.pause(standby)
	return func() {
		resumeStandby()
		r.awaitLeaseWrite(standby, mark)
		resume()
	}
}

// restoreEtcd takes back changes that the controller has seen. It keeps the
// controller out until the round's own changes have used the same versions again.
func (r *round) restoreEtcd() (heal func()) {
	backup, err := r.cluster.BackUpEtcd()
	r.must(err)
	doomed := changer{r.startHistory(nil), r.random}
	doomed.writes.Stop()
	doomed.changeSomething()
	doomed.flipCanaries()
	r.must(errors.Join(r.awaitTruth().wrongStatuses()...))
	r.undone, heal = doomed.states, r.refuse()
	r.must(errors.Join(r.cluster.RestoreEtcd(r.ctx, backup), backup.Remove()))
	return heal
}

// storeUndecodable leaves a group and two members' kinds with such an object until the round is over.
func (r *round) storeUndecodable() (heal func()) {
	c, name := r.cluster.Client, fmt.Sprint("stored-", len(r.lasting))
	r.must(client.IgnoreAlreadyExists(c.Create(r.ctx, objects.Namespace(apart))))
	group := &unstructured.Unstructured{}
	group.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind(v1alpha1.Kind))
	group.SetNamespace(apart)
	group.SetName(name)
	r.must(c.Create(r.ctx, group))
	r.must(c.Status().Patch(r.ctx, group, objects.ObservedGeneration("1.0000000001")))
	stored := []client.Object{group}
	for _, member := range []struct {
		client.Object
		apiVersion string
	}{{objects.ConfigMap(apart, name), "v1"}, {objects.Deployment(apart, name, "app:1"), "apps/v1"}} {
		r.must(c.Create(r.ctx, member.Object))
		objects.Nest(member.Object, member.apiVersion, pick(r.random, []int{objects.DeepInAList, objects.TooDeep}))
		r.must(c.Update(r.ctx, member.Object))
		stored = append(stored, member.Object)
	}
	r.lasting = append(r.lasting, func() {
		for _, object := range stored {
			r.must(c.Delete(r.ctx, object))
		}
	})
	return func() {}
}
