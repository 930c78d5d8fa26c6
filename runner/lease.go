package runner

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/uuid"
	"k8s.io/client-go/tools/leaderelection"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
	"k8s.io/client-go/util/retry"

	"rollcall.dev/rollcall/internal/heartbeat"
	"rollcall.dev/rollcall/internal/othercontroller"
	"rollcall.dev/rollcall/internal/scope"
)

const (
	leaseDuration = 15 * time.Second
	renewDeadline = 10 * time.Second
	// retryPeriod, with client-go's jitter of up to 2.2 times, lets a standby
	// take a released lease within 3.3 s.
	retryPeriod = 1500 * time.Millisecond
)

// lead serves whenever it holds the lease. After losing it, it rejoins the election:
// a process that exited would be in its pod's back-off when the API server returns.
func (p *process) lead(ctx context.Context) error {
	lease := leaseOf(p.target, p.opts)
	host, err := os.Hostname()
	if err != nil {
		return err
	}
	identity := resourcelock.ResourceLockConfig{Identity: host + "_" + string(uuid.NewUUID()) + heartbeat.IdentitySuffix}
	lock, err := resourcelock.NewFromKubeconfig(resourcelock.LeasesResourceLock, lease.Namespace, lease.Name, identity, p.target.config, renewDeadline)
	if err != nil {
		return err
	}
	ctx = logr.NewContext(ctx, withQuietErrors(p.log.WithName("election")))
	defer release(ctx, lock)
	for {
		if err := p.serveOneTerm(ctx, lock); err != nil || ctx.Err() != nil {
			return err
		}
		p.log.Info("Lost the lease; standing by", "lease", lease.String())
	}
}

// serveOneTerm holds the lease until it has stopped serving.
func (p *process) serveOneTerm(ctx context.Context, lock resourcelock.Interface) error {
	elected := make(chan context.Context, 1)
	elector, err := leaderelection.NewLeaderElector(leaderelection.LeaderElectionConfig{
		Lock: lock, LeaseDuration: leaseDuration, RenewDeadline: renewDeadline, RetryPeriod: retryPeriod,
		Callbacks: leaderelection.LeaderCallbacks{OnStartedLeading: func(term context.Context) { elected <- term }, OnStoppedLeading: func() {}},
	})
	if err != nil {
		return err
	}
	election, resign := context.WithCancel(context.WithoutCancel(ctx))
	over := make(chan struct{})
	go func() {
		defer close(over)
		elector.Run(election)
	}()
	defer func() {
		resign()
		<-over
	}()

	select {
	case <-ctx.Done():
		return nil
	case term := <-elected:
		term, stop := context.WithCancel(term)
		defer stop()
		defer context.AfterFunc(ctx, stop)()
		return p.serve(term)
	}
}

// release lets a standby take over at once. The elector's own release comes
// before it ends a term, and so would keep a cut-off leader serving past its lease.
func release(ctx context.Context, lock resourcelock.Interface) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), retryPeriod*2)
	defer cancel()
	// A renewal that was cut short may still land, between the read and the write.
	_ = retry.RetryOnConflict(retry.DefaultRetry, func() error { // If it fails, the lease lapses.
		record, _, err := lock.Get(ctx)
		if err != nil || record.HolderIdentity != lock.Identity() {
			return err
		}
		record.HolderIdentity = ""
		return lock.Update(ctx, *record)
	})
}

// leaseOf has the name of Config Sync's lease, so that in that controller's
// Deployment the old pod and the new exclude each other. A controller that
// serves only some groups gets a name of its own.
func leaseOf(target cluster, opts options) types.NamespacedName {
	lease := types.NamespacedName{
		Namespace: cmp.Or(opts.leaseNamespace, opts.policy.Namespace, target.namespace), Name: othercontroller.Lease.Name,
	}
	if shard := shardOf(opts.policy, lease.Namespace); shard != "" {
		lease.Name = fmt.Sprintf("rollcall-%.6x", sha256.Sum256([]byte(shard)))
	}
	return lease
}

// shardOf is the same however the selector is spaced or ordered.
func shardOf(policy scope.Policy, leaseNamespace string) string {
	var terms []string
	if policy.Filter != nil {
		requirements, _ := policy.Filter.Requirements()
		for _, requirement := range requirements {
			terms = append(terms, strings.Replace(requirement.String(), "==", "=", 1))
		}
		slices.Sort(terms)
	}
	if policy.Namespace != "" && policy.Namespace != leaseNamespace {
		terms = append(terms, "in namespace "+policy.Namespace)
	}
	return strings.Join(terms, ",")
}
