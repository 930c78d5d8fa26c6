package inspect

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/yaml"

	"rollcall.dev/rollcall/internal/cli/gate"
	"rollcall.dev/rollcall/internal/groupstatus"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// answers has the YAML for each path below the namespace. Any other is forbidden.
// A log's path ends in the container, and in "/previous" if it is that.
type answers map[string]string

func serve(t *testing.T, known answers, flags ...string) (*Client, *atomic.Int32) {
	t.Helper()
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		_, path, _ := strings.Cut(r.URL.Path, "/v1/namespaces/ns/")
		isLog := strings.HasSuffix(path, "/log")
		if selector := r.URL.Query().Get("labelSelector"); selector != "" {
			path += "?" + selector
		} else if isLog {
			path += "/" + r.URL.Query().Get("container") + map[string]string{"true": "/previous"}[r.URL.Query().Get("previous")]
		}
		answer, ok := known[path]
		switch {
		case !ok:
			w.WriteHeader(http.StatusForbidden)
		case isLog:
			_, _ = io.WriteString(w, answer)
		default:
			body, err := yaml.YAMLToJSON([]byte(answer))
			if err != nil {
				t.Error(err)
			}
			_, _ = w.Write(body)
		}
	}))
	t.Cleanup(server.Close)
	client, err := NewClient(&rest.Config{Host: server.URL}, flags)
	if err != nil {
		t.Fatal(err)
	}
	return client, &requests
}

func member(apiGroup, kind string, status kpt.Status, reason string) groupstatus.Member {
	return groupstatus.Member{ObjectRef: kpt.ObjectRef{Group: apiGroup, Kind: kind, Name: "web"}, Status: status, Problem: status, Reason: reason}
}

func pod(name, ownerVersion, ownerKind, owner, rest string) string {
	return fmt.Sprintf(`{metadata: {namespace: ns, name: %s, uid: %[1]s, labels: {pod-template-hash: %[1]s},
ownerReferences: [{apiVersion: %s, kind: %s, name: %s, controller: true}]}, %s}`, name, ownerVersion, ownerKind, owner, rest)
}

func list(items ...string) string { return "{items: [" + strings.Join(items, ",") + "]}" }

func replicaSet(revision string) string {
	return `metadata: {namespace: ns, annotations: {deployment.kubernetes.io/revision: "` + revision + `"}, ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: web}]}`
}

const (
	backingOff = `status: {containerStatuses: [{name: app, restartCount: 3, state: {waiting: {}}, lastState: {terminated: {exitCode: 1}}}]}`
	deployment = `{kind: Deployment, metadata: {annotations: {deployment.kubernetes.io/revision: "2"}},
spec: {replicas: 2, selector: {matchLabels: {app: web}}}, status: {replicas: 3, readyReplicas: 1, updatedReplicas: 2}}`
)

func TestDetails(t *testing.T) {
	crashing := member("apps", "Deployment", kpt.InProgress, "CrashLoopBackOff")
	rollout := list(pod("old", "apps/v1", "ReplicaSet", "web-old", backingOff), pod("new", "apps/v1", "ReplicaSet", "web-new", backingOff))
	logOf := func(pod string, lines ...string) []groupstatus.Log {
		return []groupstatus.Log{{Pod: pod, Container: "app", Lines: lines}}
	}
	for name, c := range map[string]struct {
		member  groupstatus.Member
		answers answers
		want    groupstatus.Details
		unread  string
	}{
		"a rollout shows its new pods": {
			member: crashing,
			answers: answers{
				"deployments/web": deployment, "pods?app=web": rollout, "replicasets/web-old": replicaSet("1"), "replicasets/web-new": replicaSet("2"),
				"pods/new/log/app/previous": "one\ntwo\r\nthree\n",
			},
			want: groupstatus.Details{
				Replicas: &groupstatus.Replicas{Ready: 1, Wanted: 2, Outdated: 1}, Logs: logOf("new", "two", "three"),
				Command: "kubectl logs pod/new -c app --previous -n ns",
			},
		},
		"no rights": {
			member: crashing, unread: "deployments (forbidden), pods (forbidden)",
			want: groupstatus.Details{Command: "kubectl describe deployment/web -n ns"},
		},
		"only pods may be read": {
			member: crashing, unread: "deployments (forbidden), pods/log (forbidden)",
			answers: answers{"pods": list(pod("a", "apps/v1", "ReplicaSet", "web-api-a", backingOff), pod("b", "apps/v1", "ReplicaSet", "web-b", backingOff))},
			want:    groupstatus.Details{Command: "kubectl logs pod/b -c app --previous -n ns"},
		},
		"a Job's container, not its sidecar": {
			member: member("batch", "Job", kpt.Failed, "BackoffLimitExceeded"),
			answers: answers{
				"jobs/web": "{kind: Job, spec: {selector: {matchLabels: {job: web}}}}", "pods/a/log/app": "no table\n",
				"pods?job=web": list(pod("a", "batch/v1", "Job", "web", `spec: {restartPolicy: Never, initContainers: [{name: proxy, restartPolicy: Always}]},
status: {initContainerStatuses: [{name: proxy, state: {terminated: {exitCode: 137}}}],
containerStatuses: [{name: done, state: {terminated: {exitCode: 0}}}, {name: app, state: {terminated: {exitCode: 4}}}]}`)),
			},
			want: groupstatus.Details{Logs: logOf("a", "no table"), Command: "kubectl logs pod/a -c app -n ns"},
		},
		"a custom resource's pod": {
			member: member("example.com", "Database", kpt.InProgress, "CrashLoopBackOff"),
			answers: answers{
				"pods":                    list(pod("a", "apps/v1", "StatefulSet", "other", backingOff), pod("b", "apps/v1", "StatefulSet", "db", backingOff)),
				"statefulsets/db":         "metadata: {namespace: ns, ownerReferences: [{apiVersion: example.com/v1, kind: Database, name: web}]}",
				"pods/b/log/app/previous": logGone + "containerd://1", "pods/b/log/app": "disk full",
			},
			want: groupstatus.Details{Logs: logOf("b", "disk full"), Command: "kubectl logs pod/b -c app --previous -n ns"},
		},
		"a pod that has not crashed": {
			member: member("", "ds", kpt.InProgress, "ImagePullBackOff"),
			answers: answers{
				"daemonsets/web": "{kind: DaemonSet, spec: {selector: {matchLabels: {app: web}}}, status: {numberReady: 9, desiredNumberScheduled: 10}}",
				"pods?app=web": list(pod("a", "apps/v1", "DaemonSet", "web", `status: {conditions: [{type: Ready, status: "True"}],
containerStatuses: [{name: app, ready: true, state: {running: {}}, lastState: {terminated: {exitCode: 1}}}]}`), pod("b", "apps/v1", "DaemonSet", "web", "status: {}")),
			},
			want: groupstatus.Details{Replicas: &groupstatus.Replicas{Ready: 9, Wanted: 10}, Command: "kubectl describe pod/b -n ns"},
		},
		"a missing member":   {member: member("apps", "Deployment", kpt.NotFound, ""), want: groupstatus.Details{Command: "kubectl get deployment -n ns"}},
		"another kind":       {member: member("example.com", "Database", kpt.Failed, ""), want: groupstatus.Details{Command: "kubectl describe database.example.com/web -n ns"}},
		"a kind like a flag": {member: member("", "--all", kpt.NotFound, "")},
	} {
		t.Run(name, func(t *testing.T) {
			client, _ := serve(t, c.answers)
			node := &groupstatus.Node{Namespace: "ns", Members: []groupstatus.Member{c.member}}
			if unread := client.AddDetails(t.Context(), []*groupstatus.Node{node}, 2); unread != c.unread {
				t.Errorf("unread is %q, want %q", unread, c.unread)
			}
			if diff := cmp.Diff(c.want, node.Members[0].Details); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestReadingIsBounded(t *testing.T) {
	client, requests := serve(t, nil)
	node := &groupstatus.Node{Namespace: "ns"}
	for range 100 {
		node.Members = append(node.Members, member("", "Pod", kpt.Failed, ""), groupstatus.Member{ObjectRef: kpt.ObjectRef{Kind: "Pod"}, Status: kpt.Current})
	}
	unread := client.AddDetails(t.Context(), []*groupstatus.Node{node}, 10)
	if want := "pods (forbidden), 90 more members (over the limit of 10)"; unread != want || requests.Load() != maxMembers {
		t.Errorf("got %q after %d requests", unread, requests.Load())
	}

	lines := tail(strings.Repeat(strings.Repeat("é", 5000)+"\n", 100)+"last\n", 1000)
	if size := len(strings.Join(lines, "\n")); size > maxLogBytes+maxLineBytes || lines[len(lines)-1] != "last" {
		t.Errorf("kept %d bytes, which end in %q", size, lines[len(lines)-1])
	}
}

func TestACommandKeepsItsWordsInAShell(t *testing.T) {
	const context = "it's $(echo x) `echo y`; *"
	client, _ := serve(t, nil, "--context", context)
	got, err := exec.Command("sh", "-c", `kubectl() { printf '%s|' "$@"; }; `+client.command("ns", "describe", "role/a b")).Output()
	if want := "describe|role/a b|-n|ns|--context|" + context + "|"; err != nil || string(got) != want {
		t.Errorf("got %q and %v, want %q", got, err, want)
	}
	if got := client.command("ns", "describe", "role/a\x1b"); got != "" {
		t.Errorf("got %q", got)
	}
}

func TestCrashesCountEndedRuns(t *testing.T) {
	client, _ := serve(t, answers{"pods": list(
		pod("a", "apps/v1", "StatefulSet", "web", backingOff),
		pod("b", "apps/v1", "StatefulSet", "web", `status: {initContainerStatuses: [{name: init, restartCount: 2, state: {terminated: {exitCode: 0}}}],
containerStatuses: [{name: app, restartCount: 3, state: {running: {}}, lastState: {terminated: {exitCode: 0}}}]}`),
	)})
	got := client.Crashes(t.Context(), kpt.ObjectRef{Group: "apps", Kind: "StatefulSet", Namespace: "ns", Name: "web"})
	if diff := cmp.Diff(gate.Crashes{"a/app": {Ended: 4}, "b/app": {Ended: 3, Running: true}}, got); diff != "" {
		t.Error(diff)
	}
}
