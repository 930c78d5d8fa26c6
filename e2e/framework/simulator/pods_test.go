package simulator

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// recording is what a kubelet of Kubernetes 1.34.3 wrote about a pod, up to its first back-off.
type recording struct {
	Pod      corev1.Pod
	Statuses []corev1.PodStatus
	Warnings []corev1.Event
}

var (
	incidental = regexp.MustCompile(`\d{4}-\d\d-\d\dT[\d:]{8}Z|\d+\.\d+\.\d+\.\d+|node1|` + nodeName)
	hash       = regexp.MustCompile(`[0-9a-f]{64}`)
)

// shapeOf leaves out times, addresses and the node's name, and numbers the ids, so that equal ones stay equal.
func shapeOf(t *testing.T, r recording) []string {
	t.Helper()
	text, err := json.MarshalIndent(r, "", " ")
	if err != nil {
		t.Fatal(err)
	}
	var ids []string
	return strings.Split(hash.ReplaceAllStringFunc(incidental.ReplaceAllString(string(text), "*"), func(id string) string {
		if !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
		return fmt.Sprint("id", slices.Index(ids, id))
	}), "\n")
}

func TestPodsFollowARealKubelet(t *testing.T) {
	// A busy kubelet skips statuses: the recording of unready lacks ContainerCreating.
	for tag, skipped := range map[string]int{"healthy": 0, "broken": 0, "crash": 0, "unready": 1} {
		t.Run(tag, func(t *testing.T) {
			text, err := os.ReadFile("testdata/" + tag + ".json")
			if err != nil {
				t.Fatal(err)
			}
			var want recording
			if err := json.Unmarshal([]byte(strings.ReplaceAll(string(text), "busybox:1", "busybox:"+tag)), &want); err != nil {
				t.Fatal(err)
			}
			got := recording{Pod: want.Pod, Warnings: []corev1.Event{}}
			for _, step := range podSteps(&want.Pod, metav1.Now())[skipped:] {
				got.Statuses = append(got.Statuses, step.status)
				for _, event := range step.warnings {
					event.Name = ""
					got.Warnings = append(got.Warnings, event)
				}
			}
			if diff := cmp.Diff(shapeOf(t, want), shapeOf(t, got)); diff != "" {
				t.Errorf("-real +simulated:\n%s", diff)
			}
		})
	}
}

func TestAPodRestsWithItsSlowestContainer(t *testing.T) {
	pod := &corev1.Pod{Spec: corev1.PodSpec{Containers: []corev1.Container{
		{Name: "app", Image: "app:crash"}, {Name: "proxy", Image: "proxy:1"}, {Name: "cache", Image: "cache:unready"},
	}}}
	steps := podSteps(pod, metav1.Now())
	var reasons []string
	for _, step := range steps {
		for _, event := range step.warnings {
			reasons = append(reasons, event.Reason)
		}
	}
	if want := []string{"Unhealthy", "BackOff"}; !slices.Equal(reasons, want) {
		t.Errorf("got the Events %q, want %q", reasons, want)
	}
	last := steps[len(steps)-1].status
	if got, want := last.Conditions[2].Message, "containers with unready status: [app cache]"; got != want || last.Phase != corev1.PodRunning {
		t.Errorf("the pod is %s with %q, want Running with %q", last.Phase, got, want)
	}
}
