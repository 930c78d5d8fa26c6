package notify

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/client-go/rest"

	"rollcall.dev/rollcall/e2e/framework"
	"rollcall.dev/rollcall/e2e/framework/controlplane"
	"rollcall.dev/rollcall/e2e/framework/gitea"
	"rollcall.dev/rollcall/e2e/framework/proxy"
	"rollcall.dev/rollcall/e2e/tools"
	rollcall "rollcall.dev/rollcall/pkg/apis/rollcall/v1alpha1"
)

func TestReceivers(t *testing.T) {
	f := framework.NewWithCluster(t, controlplane.Options{})
	identity := install(f)
	// No controller runs yet, so nothing goes to the addresses in the manual.
	expectManualApplies(f)
	expectBadSpecsRefused(f)
	expectLeastRights(f, identity)

	c := start(f, identity, "--stuck-after=2s")
	t.Cleanup(func() {
		if denied := c.Proxy.Requests().Where(func(r proxy.Request) bool { return r.Code == http.StatusForbidden }); len(denied) > 0 {
			t.Errorf("RBAC denied:\n%s", denied)
		}
	})
	for name, test := range map[string]func(*framework.Fixture, controller){
		"Gitea": commitStatusesOnGitea, "Secret": webhookFromASecret, "Hang": badReceiversHoldNothingElseBack,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(framework.On(t, f.Cluster), c)
		})
	}
}

func expectManualApplies(f *framework.Fixture) {
	manual, err := os.ReadFile("../../docs/notifications.md")
	f.Must(err)
	for _, example := range regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllSubmatch(manual, -1) {
		f.KubectlApply(string(example[1]))
	}
	if table := f.Kubectl("get", "notifiers"); !regexp.MustCompile(`PROVIDER +READY +REASON +LAST ERROR +AGE\ngithub +GitHub .*\nshop-slack `).MatchString(table) {
		f.T.Errorf("got:\n%s", table)
	}
	f.Kubectl("delete", "notifiers", "--all")
}

func expectBadSpecsRefused(f *framework.Fixture) {
	const commit = `commitStatus: {provider: GitHub, tokenSecretRef: {name: a, key: b}, `
	for spec, complaint := range map[string]string{
		`namespaces: [a]`: "exactly one of commitStatus and webhook",
		`webhook: {url: "http://a"}, ` + commit + `url: "http://a", repository: a/b}`: "exactly one of commitStatus and webhook",
		`webhook: {}`: "exactly one of url and urlSecretRef",
		`webhook: {url: "https://user:password@a/"}`:           "without a user",
		`webhook: {url: "file:///a"}`:                          "http or https",
		`webhook: {urlSecretRef: {name: ../a, key: b}}`:        "urlSecretRef.name",
		`webhook: {url: "http://a"}, outcomes: [Broken]`:       "Unsupported value",
		`webhook: {url: "http://a"}, namespaces: []`:           "at least 1",
		commit + `url: "http://a"}`:                            "set repository, allowedRepositories or both",
		commit + `url: "http://a", repository: a}`:             "commitStatus.repository",
		commit + `url: "https://github.com", repository: a/b}`: "https://api.github.com",
	} {
		manifest := "{apiVersion: rollcall.dev/v1alpha1, kind: Notifier, metadata: {name: bad}, spec: {" + spec + "}}"
		if _, err := f.Cluster.Kubectl(f.Ctx, "---\n"+manifest, "create", "--dry-run=server", "--validate=false", "--filename=-"); err == nil || !strings.Contains(err.Error(), complaint) {
			f.T.Errorf("%s: want an error with %q, got %v", spec, complaint, err)
		}
	}
}

func expectLeastRights(f *framework.Fixture, identity *rest.Config) {
	for _, action := range []authorizationv1.ResourceAttributes{
		{Verb: "get", Resource: "secrets", Namespace: f.Namespace},
		{Verb: "create", Group: "rollcall.dev", Resource: "notifiers"},
		{Verb: "update", Group: "rollcall.dev", Resource: "notifiers"},
	} {
		if f.May(identity, action) {
			f.T.Errorf("the controller may %s %s", action.Verb, action.Resource)
		}
	}
	roles := &rbacv1.ClusterRoleList{}
	f.Must(f.Client.List(f.Ctx, roles))
	for _, role := range roles.Items {
		if slices.ContainsFunc(role.Rules, func(rule rbacv1.PolicyRule) bool { return slices.Contains(rule.Resources, "notifiers") }) {
			f.T.Errorf("the role %s has rights to Notifiers", role.Name)
		}
	}
}

func commitStatusesOnGitea(f *framework.Fixture, c controller) {
	must := func(value string, err error) string {
		f.T.Helper()
		f.Must(err)
		return value
	}
	server, err := gitea.Start(f.Ctx, must(tools.Gitea.Path()), f.Address(), f.T.TempDir())
	f.Must(err)
	f.T.Cleanup(server.Stop)
	shop, vault := must(server.NewRepository(f.Ctx, "shop")), must(server.NewRepository(f.Ctx, "vault"))
	good, bad, fix, private := must(server.Commit(f.Ctx, shop)), must(server.Commit(f.Ctx, shop)), must(server.Commit(f.Ctx, shop)), must(server.Commit(f.Ctx, vault))
	notifier := notifierOf(f, "", rollcall.NotifierSpec{CommitStatus: &rollcall.CommitStatusReceiver{
		Provider: rollcall.Gitea, URL: server.URL, Repository: shop, TokenSecretRef: rollcall.SecretKeyRef{Name: f.Namespace, Key: "token"},
	}})
	f.Create(secret(ownNamespace, f.Namespace, map[string]string{"token": server.Token + "\n"}), notifier)
	awaitReason(f, notifier, "Accepted", "")
	expect := func(repository, hash, pattern string) {
		f.T.Helper()
		f.Eventually("the commit's statuses", func() error {
			statuses, err := server.Statuses(f.Ctx, repository, hash)
			if got := fmt.Sprint(statuses); err == nil && !regexp.MustCompile(pattern).MatchString(got) {
				return fmt.Errorf("want %s, got %s", pattern, got)
			}
			return err
		})
	}

	f.Simulate()
	web, group := f.Deployment("web", "web:1"), f.Group("shop")
	pendingThen := `^\[(\{pending rollcall/` + f.Namespace + `/shop Rolling out[^}]*\} )+\{`
	f.Create(web)
	deploy(f, group, good, rollcall.OutcomeSucceeded, web)
	expect(shop, good, pendingThen+`success \S+ Ready after \w+\}\]$`)
	f.SetImage(web, "web:broken")
	deploy(f, group, bad[:7], rollcall.OutcomeFailed, web)
	f.SetImage(web, "web:2")
	deploy(f, group, "main@sha1:"+fix, rollcall.OutcomeSucceeded, web)
	expect(shop, fix, pendingThen+`success [^}]*\}\]$`)
	expect(shop, bad, pendingThen+`failure \S+ Failed: Deployment web: ImagePullBackOff[^}]*\}\]$`)

	deploy(f, framework.Annotated(f.Group("other"), rollcall.AnnotationRepository, vault), private, rollcall.OutcomeSucceeded)
	c.awaitMetric(f, `rollcall_notifications_total{notifier="`+notifier.Name+`",result="dropped"} 2`, true)
	awaitReason(f, notifier, "Accepted", "RepositoryNotAllowed")
	expect(vault, private, `^\[\]$`)
	if strings.Contains(c.Controller.Log(), server.Token) {
		f.T.Error("the token is in the log")
	}
}

func webhookFromASecret(f *framework.Fixture, c controller) {
	const key = "the-signing-key"
	address, hook, group := f.Address(), &receiver{}, f.Group("shop")
	credentials := map[string]string{"url": "http://" + address + "/services/hush", "key": key}
	notifier := notifierOf(f, "", rollcall.NotifierSpec{Webhook: &rollcall.WebhookReceiver{
		URLSecretRef: &rollcall.SecretKeyRef{Name: f.Namespace, Key: "url"}, SigningKeySecretRef: &rollcall.SecretKeyRef{Name: f.Namespace, Key: "key"},
	}})
	// A tenant's Secret of that name does not count.
	f.Create(secret(f.Namespace, f.Namespace, credentials), notifier)
	awaitReason(f, notifier, "SecretUnusable", "SecretUnusable")
	deploy(f, group, "v1", rollcall.OutcomeSucceeded)
	f.Create(secret(ownNamespace, f.Namespace, credentials))
	awaitReason(f, notifier, "Unreachable", "Unreachable")
	failing := `rollcall_notifier_failing{notifier="` + notifier.Name + `"`
	c.awaitMetric(f, failing+`,reason="Unreachable"} 1`, true)
	shown := f.Kubectl("get", "notifier", notifier.Name, "--output=yaml") + f.AwaitHTTP(c.metricsURL, http.StatusOK)

	hook.listen(f, address)
	for _, got := range hook.await(f, "v1 InProgress", "v1 Succeeded") {
		mac := hmac.New(sha256.New, []byte(key))
		fmt.Fprintf(mac, "%s.%s.%s", got.ID, got.header.Get("Webhook-Timestamp"), got.body)
		if got.header.Get("Webhook-Signature") != "v1,"+base64.StdEncoding.EncodeToString(mac.Sum(nil)) || !strings.Contains(got.Text, f.Namespace+"/shop") {
			f.T.Errorf("got %v\n%s", got.header, got.body)
		}
	}
	awaitReason(f, notifier, "Accepted", "Unreachable")
	c.awaitMetric(f, failing, false)
	c.awaitMetric(f, `rollcall_notifier_last_error_timestamp_seconds{notifier="`+notifier.Name+`",reason="Unreachable"}`, true)
	for _, hidden := range []string{address, "hush", key} {
		if strings.Contains(shown+c.Controller.Log(), hidden) {
			f.T.Errorf("%s shows in the status, the metrics or the log", hidden)
		}
	}
	f.Delete(notifier)
	c.awaitMetric(f, `notifier="`+notifier.Name+`"`, false)
}

func badReceiversHoldNothingElseBack(f *framework.Fixture, _ controller) {
	hanging, limited, working, hook := f.Address(), f.Address(), f.Address(), &receiver{}
	listen(f, hanging, func(_ http.ResponseWriter, request *http.Request) {
		_, _ = io.Copy(io.Discard, request.Body)
		<-request.Context().Done()
	})
	var refused atomic.Int32
	listen(f, limited, func(w http.ResponseWriter, _ *http.Request) {
		refused.Add(1)
		w.Header().Set("Retry-After", "3000")
		w.WriteHeader(http.StatusTooManyRequests)
	})
	hook.listen(f, working)
	hangs, waits := notifierOf(f, "-hangs", webhookTo(hanging)), notifierOf(f, "-waits", webhookTo(limited))
	f.Create(hangs, waits, notifierOf(f, "", webhookTo(working)))
	group := f.Group("shop")
	deploy(f, group, "v1", rollcall.OutcomeSucceeded)
	deploy(f, group, "v2", rollcall.OutcomeSucceeded)
	hook.await(f, "v1 InProgress", "v1 Succeeded", "v2 InProgress", "v2 Succeeded")
	awaitReason(f, hangs, "ReceiverFailed", "ReceiverFailed")
	if awaitReason(f, waits, "RateLimited", "RateLimited"); refused.Load() != 1 {
		f.T.Errorf("%d requests to a receiver that asked us to wait", refused.Load())
	}
	f.Delete(hangs)
}
