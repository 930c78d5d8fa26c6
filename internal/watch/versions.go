package watch

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/rest"

	"rollcall.dev/rollcall/internal/kube/reflector"
	"rollcall.dev/rollcall/internal/resourcemap"
)

const (
	// listTimeout is the API server's own. To give up sooner and ask again would only add to its work.
	listTimeout = time.Minute
	// objectsPerRequest is about how many objects in a list cost as much as one more request.
	objectsPerRequest = 20
)

// versionLister fills in checkpoints. Those of one kind and namespace that wait at the same time share
// a list, and a few objects among many are asked for by name. So the cost of checking all groups of a
// namespace grows with their members, and not with its square.
type versionLister struct {
	client  rest.Interface
	limiter *listLimiter

	mu sync.Mutex
	// latest has the newest list of each target, until that ends.
	latest map[reflector.Target]*sharedList
}

// sharedList is the list for some checkpoints. The lister's lock guards it until it is closed.
type sharedList struct {
	// closed is set before the first request is sent: a checkpoint that came later could miss a change.
	closed  bool
	waiters int
	cancel  context.CancelFunc

	// These are as in a Checkpoint, for all that wait.
	members         map[string]resourcemap.ObjectVersion
	whole           bool
	among           int
	version, newest reflector.Version

	done chan struct{}
	err  error
}

func newVersionLister(client rest.Interface, log logr.Logger) *versionLister {
	return &versionLister{client: client, limiter: newListLimiter(log), latest: map[reflector.Target]*sharedList{}}
}

// fill answers from requests that are sent after the call. After a failure it returns when the next may begin.
func (l *versionLister) fill(ctx context.Context, target reflector.Target, checkpoint *resourcemap.Checkpoint) error {
	list := l.join(ctx, target, checkpoint)
	defer l.leave(list)
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-list.done:
	}
	if list.err != nil {
		return list.err
	}
	checkpoint.ListVersion, checkpoint.Newest = list.version, list.newest
	for name := range checkpoint.Members {
		checkpoint.Members[name] = list.members[name]
	}
	return nil
}

func (l *versionLister) join(ctx context.Context, target reflector.Target, checkpoint *resourcemap.Checkpoint) *sharedList {
	l.mu.Lock()
	defer l.mu.Unlock()
	list := l.latest[target]
	if before := list; list == nil || list.closed {
		list = &sharedList{members: map[string]resourcemap.ObjectVersion{}, done: make(chan struct{})}
		ctx, list.cancel = context.WithCancel(context.WithoutCancel(ctx))
		l.latest[target] = list
		go l.run(ctx, target, list, before)
	}
	list.waiters++
	list.whole, list.among = list.whole || checkpoint.Whole, max(list.among, checkpoint.Among)
	for name := range checkpoint.Members {
		list.members[name] = resourcemap.ObjectVersion{}
	}
	return list
}

// leave ends a list that nobody waits for.
func (l *versionLister) leave(list *sharedList) {
	l.mu.Lock()
	list.waiters--
	last := list.waiters == 0
	list.closed = list.closed || last
	l.mu.Unlock()
	if last {
		list.cancel()
		<-list.done
	}
}

// run waits for the list before, which may be nil, so that the checkpoints gather meanwhile.
func (l *versionLister) run(ctx context.Context, target reflector.Target, list, before *sharedList) {
	defer close(list.done)
	if before != nil {
		select {
		case <-before.done:
		case <-ctx.Done():
		}
	}
	list.err = l.limiter.run(ctx, target.Resource.GroupResource(), func() error {
		l.mu.Lock()
		list.closed = true
		l.mu.Unlock()
		return list.read(ctx, l.client, target)
	})
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.latest[target] == list {
		delete(l.latest, target)
	}
}

func (s *sharedList) read(ctx context.Context, client rest.Interface, target reflector.Target) error {
	if !s.isCheaperByName() {
		return s.add(ctx, client, target)
	}
	for name := range s.members {
		if err := s.add(ctx, client, target.Named(name)); err != nil {
			return err
		}
	}
	return nil
}

func (s *sharedList) isCheaperByName() bool {
	for name := range s.members {
		// A group can name anything, and a URL that is refused for its length would slow down every check of the kind.
		if len(name) > validation.DNS1123SubdomainMaxLength {
			return false
		}
	}
	return !s.whole && len(s.members) <= max(1, s.among/objectsPerRequest)
}

// add makes one list. The version of the first stands for all, as every change that counts came before it.
func (s *sharedList) add(ctx context.Context, client rest.Interface, target reflector.Target) error {
	ctx, cancel := context.WithTimeout(ctx, listTimeout)
	defer cancel()
	feed := reflector.NewHeaderFeed(client, target, func(object *reflector.Header, _ *reflector.DecodeError) resourcemap.ObjectVersion {
		return resourcemap.ObjectVersion{Exists: true, Generation: object.Metadata.Generation, Version: reflector.ParseVersion(object.GetResourceVersion())}
	})
	version, err := feed.NotOlderThan(s.version).List(ctx, func(key types.NamespacedName, listed resourcemap.ObjectVersion) {
		s.newest = max(s.newest, listed.Version)
		if _, wanted := s.members[key.Name]; wanted {
			s.members[key.Name] = listed
		}
	})
	s.version = cmp.Or(s.version, version)
	return err
}
