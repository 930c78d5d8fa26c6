// Package simulator plays the Deployment controller and the kubelet on a
// cluster without nodes. An image's tag decides what becomes of a container:
//
//	:broken   cannot be pulled (ImagePullBackOff)
//	:crash    exits with 1 twice (CrashLoopBackOff)
//	:unready  runs, but never becomes ready
//	any other is ready at once
//
// A pod gets the statuses and Warning Events that a real kubelet writes, from
// ContainerCreating to its first back-off, without a pause. There it rests, and a
// test may replace its status. Init containers are not simulated.
//
// A rollout keeps the old pods until all new ones are ready, and fails once
// spec.progressDeadlineSeconds have really passed, so set that low to see it.
package simulator

import (
	"context"
	"sync"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
)

// Options say what to simulate.
type Options struct {
	// Namespace confines the simulator; empty means all.
	Namespace string
	// KubeletOnly leaves Deployments to the real kube-controller-manager.
	KubeletOnly bool
}

type simulator struct {
	client    kubernetes.Interface
	namespace string
	running   sync.WaitGroup

	// kubelet guards starting, and is held while a pod is being started.
	kubelet  sync.Mutex
	starting map[types.UID]*podStart
}

// Start simulates until the context ends or stop is called, which waits for it.
func Start(ctx context.Context, config *rest.Config, options Options) (stop func(), err error) {
	client, err := kubernetes.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	s := &simulator{client: client, namespace: options.Namespace, starting: map[types.UID]*podStart{}}
	s.control(ctx, client.CoreV1().RESTClient(), "pods", &corev1.Pod{}, s.runPod)
	if !options.KubeletOnly {
		s.control(ctx, client.AppsV1().RESTClient(), "deployments", &appsv1.Deployment{}, s.rollOut)
	}
	return func() {
		cancel()
		s.running.Wait()
	}, nil
}

// reconciler brings one object up to date, and says when to look again, if at all.
type reconciler func(context.Context, cache.ObjectName) (again time.Duration, err error)

// control reconciles each object of a resource when it changes, and retries on any error.
func (s *simulator) control(ctx context.Context, api cache.Getter, resource string, example runtime.Object, reconcile reconciler) {
	queue := workqueue.NewTypedDelayingQueue[cache.ObjectName]()
	enqueue := func(object any) {
		if name, err := cache.DeletionHandlingObjectToName(object); err == nil {
			queue.Add(name)
		}
	}
	_, informer := cache.NewInformerWithOptions(cache.InformerOptions{
		ListerWatcher: cache.NewListWatchFromClient(api, resource, s.namespace, fields.Everything()),
		ObjectType:    example,
		Handler:       cache.ResourceEventHandlerFuncs{AddFunc: enqueue, UpdateFunc: func(_, object any) { enqueue(object) }, DeleteFunc: enqueue},
	})
	s.running.Go(func() {
		informer.RunWithContext(ctx)
		queue.ShutDown()
	})
	s.running.Go(func() {
		for name, done := queue.Get(); !done; name, done = queue.Get() {
			again, err := reconcile(ctx, name)
			if err != nil {
				again = 200 * time.Millisecond
			}
			if again > 0 {
				queue.AddAfter(name, again)
			}
			queue.Done(name)
		}
	})
}
