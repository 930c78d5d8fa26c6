package drills

import (
	"time"

	corev1 "k8s.io/api/core/v1"

	"rollcall.dev/rollcall/e2e/node/cluster"
)

var (
	healthy      = serves(listen + idle)
	slow         = serves("sleep 60; " + listen + idle)
	missingImage = image("shop/web:missing")
)

// All lists the drills, those that take longest first. Their outcomes are model-labelled.
var All = []Drill{
	// Trouble that may end by itself.
	{Name: "class-misspelt", Deploy: Objects{web(mountsClaim), claim("standrad")}, Want: Hangs, Cause: []string{"standrad"}},
	{Name: "too-large", Deploy: Objects{web(asksTooMuch)}, Want: Hangs, Cause: []string{"insufficient cpu"}},
	{Name: "scheduling-gate", Deploy: Objects{web(schedulingGate("example.com/budget"))}, Want: Hangs, Cause: []string{"example.com/budget"}},
	{Name: "init-hangs", Deploy: Objects{store(initContainer("fetch-schema", idle))}, Want: Hangs, Cause: []string{"fetch-schema"}},
	{Name: "never-ready", Deploy: Objects{web(failsReadiness)}, Want: Hangs, Cause: []string{"readiness", "connection refused"}},

	// Good deploys.
	{
		Name:   "rollback-after-deadline",
		Before: []Objects{{withDeadline(40, web(healthy))}, {withDeadline(40, web(missingImage))}},
		Deploy: Objects{withDeadline(40, web(healthy))}, Want: Passes,
	},
	{
		Name:   "fix-adds-secret",
		Before: []Objects{{withDeadline(20, web(needsCredentials))}},
		Deploy: Objects{withDeadline(20, web(needsCredentials)), credentials()}, Want: Passes,
	},
	{
		Name: "waits-for-database", Want: Passes,
		// There is no DNS, so the app goes by the clock: it crashes for about as long as the store takes to start.
		Deploy: Objects{store(slow), web(mountsScratch, runs(
			`now=$(date +%s); echo $now >>/data/starts; test $((now - $(head -1 /data/starts))) -gt 55 || exit 1; `+idle))},
	},
	{Name: "slow-start", Deploy: Objects{web(slow)}, Want: Passes},
	{
		Name: "crashes-twice", Want: Passes,
		Deploy: Objects{web(mountsScratch, runs(`mkdir /data/first || mkdir /data/second && exit 1; `+idle))},
	},
	{
		Name: "secret-comes-late", Deploy: Objects{web(needsCredentials)}, Want: Passes,
		Meanwhile: []Step{{20 * time.Second, []string{"create", "secret", "generic", "credentials", "--from-literal=token=drill"}}},
	},
	{
		Name: "scaled-meanwhile", Deploy: Objects{web(serves("sleep 15; " + listen + idle))}, Want: Passes,
		Meanwhile: []Step{{5 * time.Second, []string{"scale", "deployment/web", "--replicas=2"}}},
	},
	{
		Name: "restarted-meanwhile", Deploy: Objects{web(serves("sleep 15; " + listen + idle))}, Want: Passes,
		Meanwhile: []Step{{5 * time.Second, []string{"rollout", "restart", "deployment/web"}}},
	},
	{Name: "healthy", Deploy: Objects{withReplicas(2, web(healthy)), webService("web"), webIngress("web")}, Strict: true, Want: Passes},
	{Name: "healthy-job", Deploy: Objects{migration(corev1.RestartPolicyNever, 0, runs("sleep 3"))}, Want: Passes},
	{Name: "scaled-to-zero", Deploy: Objects{withReplicas(0, web(healthy)), webService("web")}, Strict: true, Want: Passes},

	// Each object is fine by itself, and the app does not work.
	{Name: "selector-misspelt", Deploy: Objects{web(healthy), webService("wbe")}, Strict: true, Want: Fails, Cause: []string{"app=wbe"}},
	{
		Name: "backend-missing", Deploy: Objects{web(healthy), webService("web"), webIngress("storefront")},
		Strict: true, Want: Fails, Cause: []string{"storefront"},
	},
	{
		Name: "webhook-has-no-backend", Deploy: Objects{webhookOn("webhook-has-no-backend", "policy-hook")},
		Strict: true, Want: Fails, Cause: []string{"policy-hook"},
	},

	// Containers that do not stay up.
	{
		Name: "crash-in-rollout", Before: []Objects{{web()}},
		Deploy: Objects{web(runs("sleep 3; exit 3"))}, Want: Fails, Cause: []string{"exit code 3"},
	},
	{
		Name: "crash-at-once", Deploy: Objects{web(runs("echo no queue is configured; exit 1"))},
		Want: Fails, Cause: []string{"exit code 1", "no queue is configured"},
	},
	{Name: "crash-when-ready", Deploy: Objects{web(serves(listen + "sleep 4; exit 2"))}, Want: Fails, Cause: []string{"exit code 2"}},
	{Name: "crash-min-ready", Deploy: Objects{withMinReady(10, web(runs("sleep 5; exit 1")))}, Want: Fails, Cause: []string{"exit code 1"}},
	{Name: "exits-with-zero", Deploy: Objects{web(runs("sleep 3"))}, Want: Fails, Cause: []string{"exit code 0"}},
	{
		Name: "termination-message", Deploy: Objects{web(serves("echo the licence has expired >/dev/termination-log; exit 5"))},
		Want: Fails, Cause: []string{"exit code 5", "the licence has expired"},
	},
	{Name: "sidecar-crashes", Deploy: Objects{web(sidecar("tunnel", "sleep 3; exit 2"))}, Want: Fails, Cause: []string{"tunnel", "exit code 2"}},
	{Name: "liveness-kills", Deploy: Objects{web(failsLiveness)}, Want: Fails, Cause: []string{"liveness"}},
	{Name: "startup-kills", Deploy: Objects{web(failsStartup)}, Want: Fails, Cause: []string{"startup"}},
	{Name: "hook-fails", Deploy: Objects{web(failsPostStart)}, Want: Fails, Cause: []string{"post-?start"}},
	{Name: "no-such-command", Deploy: Objects{web(command("/srv/shop"))}, Want: Fails, Cause: []string{"/srv/shop", "no such file"}},

	// Containers that never start.
	{Name: "image-not-found", Deploy: Objects{web(missingImage)}, Want: Fails, Cause: []string{"shop/web:missing", "not found"}},
	{Name: "image-private", Deploy: Objects{web(image("private/web:1"))}, Want: Fails, Cause: []string{"private/web:1", "unauthorized"}},
	{Name: "image-misspelt", Deploy: Objects{web(image("shop/web:$VERSION"))}, Want: Fails, Cause: []string{`\$VERSION`, "invalid"}},
	{Name: "image-not-loaded", Deploy: Objects{web(missingImage, neverPulls)}, Want: Fails, Cause: []string{"shop/web:missing", "never"}},
	{Name: "secret-missing", Deploy: Objects{web(needsCredentials)}, Want: Fails, Cause: []string{`secret "?credentials`}},
	{Name: "volume-missing", Deploy: Objects{web(mountsConfigMap)}, Want: Fails, Cause: []string{`configmap "?features`}},
	{Name: "account-missing", Deploy: Objects{store(serviceAccount("archivist"))}, Want: Fails, Cause: []string{"archivist"}},
	{
		Name: "over-quota", Before: []Objects{{quotaOfNoPods()}},
		Deploy: Objects{quotaOfNoPods(), agent()}, Want: Fails, Cause: []string{"exceeded quota"},
	},

	// Jobs that fail.
	{
		Name: "job-with-sidecar", Deploy: Objects{migration(corev1.RestartPolicyNever, 0, runs("sleep 2; exit 4"), sidecar("tunnel", "sleep 1d"))},
		Want: Fails, Cause: []string{"exit code 4"},
	},
	{Name: "job-loses-its-pod", Deploy: Objects{migration(corev1.RestartPolicyOnFailure, 2, runs("exit 4"))}, Want: Fails, Cause: []string{"exit code 4"}},

	// What comes to run is not the revision.
	{
		Name: "undone-by-hand", Before: []Objects{{web(healthy)}}, Deploy: Objects{web(missingImage)},
		Want: Fails, Cause: []string{"replaced"},
		Meanwhile: []Step{{15 * time.Second, []string{"rollout", "undo", "deployment/web"}}},
	},
	{
		Name: "image-set-by-hand", Deploy: Objects{web(missingImage)},
		Want: Fails, Cause: []string{"replaced"},
		Meanwhile: []Step{{10 * time.Second, []string{"set", "image", "deployment/web", "app=" + cluster.OtherBusybox}}},
	},
}
