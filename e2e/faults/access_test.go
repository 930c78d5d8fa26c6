package faults

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"rollcall.dev/rollcall/e2e/framework"
	"rollcall.dev/rollcall/e2e/framework/proxy"
	"rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

var writeStatusRule = rbacv1.PolicyRule{APIGroups: []string{"kpt.dev"}, Resources: []string{"resourcegroups/status"}, Verbs: []string{"update"}}

func listAndWatchRule(group, resource string) rbacv1.PolicyRule {
	return rbacv1.PolicyRule{APIGroups: []string{group}, Resources: []string{resource}, Verbs: []string{"list", "watch"}}
}

// startRestricted runs a controller, as a user named like the namespace, that
// may read groups and ConfigMaps and do what the rules add.
func startRestricted(f *framework.Fixture, rules []rbacv1.PolicyRule, flags ...string) {
	f.T.Helper()
	identity := f.Cluster.User(f.Namespace)
	f.Grant(f.Namespace, "", append(rules, listAndWatchRule("kpt.dev", "resourcegroups"), listAndWatchRule("", "configmaps"))...)
	f.AwaitPermission(identity, authorizationv1.ResourceAttributes{Verb: "list", Resource: "configmaps"})
	f.StartControllerWith(framework.ControllerSetup{Identity: identity, Flags: flags})
}

func TestDeniedKindIsUnknownUntilGranted(t *testing.T) {
	f := framework.New(t)
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: f.Namespace, Name: "password"}}
	settings := f.ConfigMap("settings")
	f.Create(secret, settings, f.Group("shop", secret, settings))
	address := f.Address()
	startRestricted(f, []rbacv1.PolicyRule{writeStatusRule}, "--metrics-addr="+address)
	denied := framework.AllOf(framework.IsNotReady(v1alpha1.Unknown), framework.IsNotStalled, framework.MemberIs("settings", v1alpha1.Current),
		framework.MemberIs("password", v1alpha1.Unknown), framework.MemberSays("password", "Forbidden"), framework.MemberSays("password", "list and watch secrets"))
	f.AwaitGroup("shop", denied)
	f.ExpectNoWrites(func() { f.AwaitAnswers(5, http.StatusForbidden, proxy.For("secrets")) })
	const series = `rollcall_kind_failing{kind="Secret",reason="Forbidden"} 1`
	if !strings.Contains(f.AwaitHTTP("http://"+address+"/metrics", http.StatusOK), series) {
		t.Errorf("want the series %s", series)
	}

	revoke := f.Grant(f.Namespace, "", listAndWatchRule("", "secrets"))
	f.AwaitGroup("shop", framework.IsReady)
	if strings.Contains(f.AwaitHTTP("http://"+address+"/metrics", http.StatusOK), series) {
		t.Errorf("want no more %s", series)
	}

	// RBAC is checked only when a watch begins.
	revoke()
	f.Eventually("RBAC to follow", func() error {
		if f.May(f.Cluster.User(f.Namespace), authorizationv1.ResourceAttributes{Verb: "watch", Resource: "secrets"}) {
			return fmt.Errorf("%s may still watch secrets", f.Namespace)
		}
		return nil
	})
	f.Proxy.Cut()
	f.AwaitGroup("shop", denied)
	f.ExpectLogged(`resource="secrets"`, "Cannot watch", "Watching again", "Cannot watch")
}

func TestDeniedStatusWriteIsRetriedUntilGranted(t *testing.T) {
	f := framework.New(t)
	f.Create(f.Group("shop"))
	startRestricted(f, nil)
	f.AwaitAnswers(5, http.StatusForbidden, proxy.Request.IsStatusWrite)
	f.Grant(f.Namespace, "", writeStatusRule)
	f.AwaitGroup("shop", framework.IsReady)
	f.ExpectLogged(`name="shop"`, "Cannot write the status", "Writing the status again")
}
