package notify

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"rollcall.dev/rollcall/e2e/framework"
	"rollcall.dev/rollcall/e2e/framework/proxy"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
	rollcall "rollcall.dev/rollcall/pkg/apis/rollcall/v1alpha1"
)

const ownNamespace = "rollcall-system"

// install applies the manifests, and returns the controller's identity.
func install(f *framework.Fixture) *rest.Config {
	f.T.Helper()
	_, err := f.Cluster.Kubectl(f.Ctx, "", "apply", "--kustomize=../../manifests/base")
	f.Must(err)
	identity, err := f.Cluster.ServiceAccount(f.Ctx, ownNamespace, "rollcall")
	f.Must(err)
	f.AwaitPermission(identity, authorizationv1.ResourceAttributes{Verb: "get", Resource: "secrets", Namespace: ownNamespace})
	return identity
}

type controller struct {
	framework.Replica
	metricsURL string
}

// start runs a controller whose own namespace is the pod's, and waits until it is ready.
func start(f *framework.Fixture, identity *rest.Config, flags ...string) controller {
	f.T.Helper()
	kubeconfig, metrics, health := filepath.Join(f.T.TempDir(), "kubeconfig"), f.Address(), f.Address()
	replica := f.StartControllerWith(framework.ControllerSetup{
		Identity: identity, Unfiltered: true,
		Flags: append(flags, "--kubeconfig="+kubeconfig, "--metrics-addr="+metrics, "--health-addr="+health, "-v=2"),
		Prepare: func(between *proxy.Proxy) {
			config, err := clientcmd.LoadFromFile(f.Kubeconfig(between.Config(identity)))
			f.Must(err)
			config.Contexts[config.CurrentContext].Namespace = ownNamespace
			f.Must(clientcmd.WriteToFile(*config, kubeconfig))
		},
	})
	f.AwaitHTTP("http://"+health+"/readyz", http.StatusOK)
	return controller{replica, "http://" + metrics + "/metrics"}
}

func (c controller) awaitMetric(f *framework.Fixture, series string, present bool) {
	f.T.Helper()
	f.Eventually("the metrics", func() error {
		if strings.Contains(f.AwaitHTTP(c.metricsURL, http.StatusOK), series) != present {
			return fmt.Errorf("want %s to be present: %t", series, present)
		}
		return nil
	})
}

// notifierOf selects the fixture's namespace.
func notifierOf(f *framework.Fixture, suffix string, spec rollcall.NotifierSpec) *rollcall.Notifier {
	spec.Namespaces = []string{f.Namespace}
	return &rollcall.Notifier{ObjectMeta: metav1.ObjectMeta{Name: f.Namespace + suffix}, Spec: spec}
}

func webhookTo(address string) rollcall.NotifierSpec {
	return rollcall.NotifierSpec{Webhook: &rollcall.WebhookReceiver{URL: "http://" + address}}
}

func secret(namespace, name string, data map[string]string) *corev1.Secret {
	return &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}, StringData: data}
}

// awaitReason waits for the reasons of Ready and of the last error, which may be "".
func awaitReason(f *framework.Fixture, notifier *rollcall.Notifier, ready, lastError string) {
	f.T.Helper()
	f.Eventually("the Notifier's status", func() error {
		f.Refresh(notifier)
		condition, last := meta.FindStatusCondition(notifier.Status.Conditions, rollcall.ConditionReady), notifier.Status.LastError
		if condition == nil || condition.Reason != ready || (last == nil) != (lastError == "") || last != nil && last.Reason != lastError {
			return fmt.Errorf("want %s and the last error %q, got %+v and %+v", ready, lastError, condition, last)
		}
		return nil
	})
}

// deploy gives a group a revision and members, and waits until its history has the outcome.
func deploy(f *framework.Fixture, group *kpt.ResourceGroup, revision string, outcome rollcall.Outcome, members ...client.Object) {
	f.T.Helper()
	change := func() {
		group.Spec.Descriptor, group.Spec.Resources = &kpt.Descriptor{Revision: revision}, f.Group("", members...).Spec.Resources
	}
	if group.UID == "" {
		change()
		f.Create(group)
	} else {
		f.Update(group, change)
	}
	f.Eventually("the history", func() error {
		history := &rollcall.ResourceGroupHistory{}
		if err := f.Client.Get(f.Ctx, client.ObjectKeyFromObject(group), history); err != nil {
			return err
		}
		if len(history.Entries) == 0 || history.Entries[0].Revision != revision || history.Entries[0].Outcome != outcome {
			return fmt.Errorf("want %s %s, got %+v", revision, outcome, history.Entries)
		}
		return nil
	})
}

type delivery struct {
	ID, Name, Revision, Outcome, Reason, Text string

	header http.Header
	body   []byte
}

// receiver is a webhook that keeps what it accepts.
type receiver struct {
	mu       sync.Mutex
	accepted []delivery
}

// listen serves until stop is called or the test ends.
func (r *receiver) listen(f *framework.Fixture, address string) (stop func()) {
	return listen(f, address, func(_ http.ResponseWriter, request *http.Request) {
		got := delivery{header: request.Header}
		got.body, _ = io.ReadAll(request.Body)
		_ = json.Unmarshal(got.body, &got)
		r.mu.Lock()
		defer r.mu.Unlock()
		r.accepted = append(r.accepted, got)
	})
}

func listen(f *framework.Fixture, address string, handle http.HandlerFunc) (stop func()) {
	f.T.Helper()
	listener, err := net.Listen("tcp", address)
	f.Must(err)
	server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: handle}}
	server.Start()
	f.T.Cleanup(server.Close)
	return server.Close
}

// await waits until all that was accepted is as wanted, each as "revision outcome". A repeat of the last counts once.
func (r *receiver) await(f *framework.Fixture, want ...string) (all []delivery) {
	f.T.Helper()
	f.Eventually("the outcomes", func() error {
		r.mu.Lock()
		defer r.mu.Unlock()
		var got []string
		for _, d := range r.accepted {
			got = append(got, d.Revision+" "+d.Outcome)
		}
		if all = slices.Clone(r.accepted); !slices.Equal(slices.Compact(got), want) {
			return fmt.Errorf("want %q, got %q", want, got)
		}
		return nil
	})
	return all
}
