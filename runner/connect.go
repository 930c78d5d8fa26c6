package runner

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"os"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"rollcall.dev/rollcall/internal/groupstore"
	"rollcall.dev/rollcall/internal/kube"
	"rollcall.dev/rollcall/internal/version"
)

const connectTimeout = 15 * time.Second

// cluster is an API server that answers, and serves ResourceGroups.
type cluster struct {
	config     *rest.Config
	httpClient *http.Client
	client     rest.Interface
	// namespace is the pod's, or that of the kubeconfig's context.
	namespace string
}

// connect returns errors that say what to do.
func connect(ctx context.Context, opts options) (cluster, error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath, rules.MigrationRules = opts.kubeconfig, nil
	loader := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &clientcmd.ConfigOverrides{})
	config, err := loader.ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return cluster{}, fmt.Errorf("no cluster is configured: pass --kubeconfig, set %s, or run in a pod", clientcmd.RecommendedConfigPathEnvVar)
	}
	if err != nil {
		return cluster{}, fmt.Errorf("cannot load the kubeconfig, check --kubeconfig: %w", err)
	}
	// The API server's own flow control is the limit. Writes are rate-limited by group.
	config.QPS, config.UserAgent = -1, "rollcall/"+version.String()
	config.WarningHandler = rest.NoWarnings{} // A deprecated kind would log with each new watch.
	noticeDeadConnectionsSooner()

	c := cluster{config: config}
	if c.namespace, _, err = loader.Namespace(); err != nil {
		return cluster{}, fmt.Errorf("cannot load the kubeconfig, check --kubeconfig: %w", err)
	}
	if c.httpClient, err = rest.HTTPClientFor(config); err != nil {
		return cluster{}, fmt.Errorf("cannot use the kubeconfig's credentials, check --kubeconfig: %w", err)
	}
	if c.client, err = kube.NewClient(config, c.httpClient); err != nil {
		return cluster{}, fmt.Errorf("cannot use the kubeconfig's server, check --kubeconfig: %w", err)
	}
	return c, c.probe(ctx, opts.policy.Namespace)
}

// noticeDeadConnectionsSooner shortens client-go's 45 s, during which a watch
// on a dead connection would count as live. Only these variables set it.
func noticeDeadConnectionsSooner() {
	for _, name := range []string{"HTTP2_READ_IDLE_TIMEOUT_SECONDS", "HTTP2_PING_TIMEOUT_SECONDS"} {
		_ = os.Setenv(name, cmp.Or(os.Getenv(name), "10"))
	}
}

func (c cluster) probe(ctx context.Context, namespace string) error {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	list := func() error {
		return c.client.Get().AbsPath(groupstore.Target(namespace).Path()).Param("limit", "1").Do(ctx).Error()
	}
	// A server error shows that the address is right, and the server may only be busy.
	var backoff kube.Backoff
	err := list()
	for (apierrors.IsInternalError(err) || apierrors.IsServiceUnavailable(err)) && kube.Sleep(ctx, backoff.Next(err)) {
		err = list()
	}
	switch {
	case err == nil:
		return nil
	case apierrors.IsNotFound(err):
		return fmt.Errorf("the cluster at %s has no ResourceGroup CRD: install it with kubectl apply -f manifests/base/crds", c.config.Host)
	case apierrors.IsForbidden(err):
		return fmt.Errorf("no permission to read ResourceGroups: apply the RBAC of manifests/, or pass --namespace if a Role grants it: %w", err)
	case apierrors.IsUnauthorized(err):
		return fmt.Errorf("the cluster at %s rejects the credentials: check --kubeconfig", c.config.Host)
	default:
		return fmt.Errorf("cannot reach the cluster at %s: check that it runs, and check --kubeconfig: %w", c.config.Host, err)
	}
}
