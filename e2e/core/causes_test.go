package core

import (
	"errors"
	"fmt"
	"testing"
	"time"

	authorizationv1 "k8s.io/api/authorization/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	storagev1 "k8s.io/api/storage/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"rollcall.dev/rollcall/e2e/framework"
	"rollcall.dev/rollcall/e2e/framework/proxy"
	"rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

func TestAWorkloadNamesItsCauseAndEventsAreWatchedOnlyMeanwhile(t *testing.T) {
	f := framework.New(t)
	f.Simulate()
	web := f.Deployment("web", "shop:1")
	f.Create(web, f.Group("shop", web))
	f.Kubectl("rollout", "status", "deployment/web")
	f.StartController()
	f.AwaitGroup("shop", framework.IsReady)
	if requests := f.Proxy.Requests().Where(proxy.For("events", "list", "watch")); len(requests) > 0 {
		t.Errorf("read Events for a healthy group:\n%s", requests)
	}

	f.SetImage(web, "shop:broken")
	f.AwaitGroup("shop", framework.IsNotReady(v1alpha1.InProgress), framework.MemberSays("web", "shop:broken"),
		framework.ConditionSays(v1alpha1.ConditionReady, "0/1 current; Deployment "+f.Namespace+"/web: ImagePullBackOff"))
	f.ExpectNoWrites(func() { f.Must(f.Controller.Restart()) }, f.Deployment(framework.SentinelPrefix+"web", "shop:broken"))
	if elsewhere := f.Proxy.Requests().Where(func(r proxy.Request) bool { return r.Resource == "pods" && r.Namespace != f.Namespace }); len(elsewhere) > 0 {
		t.Errorf("read pods elsewhere:\n%s", elsewhere)
	}

	f.SetImage(web, "shop:crash")
	f.AwaitGroup("shop", framework.ConditionSays(v1alpha1.ConditionReady, "CrashLoopBackOff"))
	f.SetImage(web, "shop:2")
	f.AwaitGroup("shop", framework.IsReady)
	awaitEnd := func(resource string) {
		f.Eventually("the watch of "+resource+" to end", func() error {
			if f.Proxy.OpenWatches()[resource] > 0 {
				return errors.New("it is open")
			}
			return nil
		})
	}
	awaitEnd("events")
	f.Delete(f.Group("shop"), web)
	awaitEnd("pods")
}

func TestWithoutPermissionForPodsTheVerdictStands(t *testing.T) {
	f := framework.New(t)
	f.Simulate()
	user := f.Cluster.User(f.Namespace)
	f.Grant(f.Namespace, f.Namespace, rbacv1.PolicyRule{APIGroups: []string{"apps", "kpt.dev"}, Resources: []string{"*"}, Verbs: []string{"*"}})
	f.AwaitPermission(user, authorizationv1.ResourceAttributes{Namespace: f.Namespace, Verb: "list", Group: "kpt.dev", Resource: "resourcegroups"})
	web := f.Deployment("web", "shop:broken")
	f.Create(web, f.Group("shop", web))
	f.StartControllerWith(framework.ControllerSetup{Identity: user, Flags: []string{"--namespace=" + f.Namespace}})
	if group := f.AwaitGroup("shop", framework.MemberIs("web", v1alpha1.InProgress)); framework.MemberSays("web", "ImagePullBackOff")(group) == nil {
		t.Errorf("a cause without pods: %s", framework.DescribeGroup(group))
	}
}

func TestAClaimThatWaitsForAConsumerIsCurrent(t *testing.T) {
	f := framework.New(t)
	f.StartController()
	claim := &corev1.PersistentVolumeClaim{
		ObjectMeta: metav1.ObjectMeta{Namespace: f.Namespace, Name: "data"},
		Spec: corev1.PersistentVolumeClaimSpec{
			StorageClassName: &f.Namespace, AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
			Resources: corev1.VolumeResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("1Gi")}},
		},
	}
	f.Create(claim, f.Group("shop", claim))
	f.AwaitGroup("shop", framework.MemberIs("data", v1alpha1.InProgress))
	f.Create(&storagev1.StorageClass{
		ObjectMeta: metav1.ObjectMeta{Name: f.Namespace}, Provisioner: "example.com/disks", VolumeBindingMode: new(storagev1.VolumeBindingWaitForFirstConsumer),
	})
	f.AwaitGroup("shop", framework.IsReady, framework.MemberSays("data", "Consumer"))
	f.Update(claim, func() { framework.Annotated(claim, "volume.kubernetes.io/selected-node", "node-1") })
	f.AwaitGroup("shop", framework.MemberIs("data", v1alpha1.InProgress))
}

func TestAJobRemovedByItsTTLStaysCurrentForItsGeneration(t *testing.T) {
	f := framework.New(t)
	f.StartController()
	job := &batchv1.Job{
		ObjectMeta: metav1.ObjectMeta{Namespace: f.Namespace, Name: "migrate"},
		Spec: batchv1.JobSpec{TTLSecondsAfterFinished: new(int32(0)), Template: corev1.PodTemplateSpec{Spec: corev1.PodSpec{
			RestartPolicy: corev1.RestartPolicyNever, Containers: []corev1.Container{{Name: "migrate", Image: "shop:1"}},
		}}},
	}
	group := f.Group("shop", job)
	f.Create(job, group)
	f.AwaitGroup("shop", framework.MemberIs("migrate", v1alpha1.InProgress))
	history := f.Record("shop")

	f.UpdateStatus(job, func() {
		now := metav1.Now()
		job.Status = batchv1.JobStatus{StartTime: &now, CompletionTime: &now, Succeeded: 1, Conditions: []batchv1.JobCondition{
			{Type: batchv1.JobSuccessCriteriaMet, Status: corev1.ConditionTrue}, {Type: batchv1.JobComplete, Status: corev1.ConditionTrue},
		}}
	})
	f.Kubectl("delete", "job", "migrate")
	f.AwaitGroup("shop", framework.IsReady, framework.MemberSays("migrate", "JobCompleted"))
	// A group with no record of the Job shows that the restarted controller has listed Jobs.
	f.Must(f.Controller.Restart())
	f.Create(f.Group("witness", job))
	f.AwaitGroup("witness", framework.MemberIs("migrate", v1alpha1.NotFound))
	f.Settle()
	history.Always(framework.MemberIs("migrate", v1alpha1.InProgress, v1alpha1.Current))

	f.Update(group, func() { group.Spec.Descriptor = &v1alpha1.Descriptor{Revision: "2"} })
	f.AwaitGroup("shop", framework.MemberIs("migrate", v1alpha1.NotFound))
}

// The pod's own timestamp says when it is stuck, so the test can put that just ahead.
func TestAVerdictChangesWhenItsTimeComes(t *testing.T) {
	f := framework.New(t)
	f.StartController()
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: f.Namespace, Name: "web"},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "web", Image: "shop:1"}}},
	}
	f.Create(pod, f.Group("shop", pod))
	f.AwaitGroup("shop", framework.MemberIs("web", v1alpha1.InProgress))
	stuckAt := time.Now().Add(5 * time.Second).Truncate(time.Second)
	f.UpdateStatus(pod, func() {
		since := metav1.NewTime(stuckAt.Add(-10 * time.Minute))
		pod.Status.Conditions = []corev1.PodCondition{
			{Type: corev1.PodReady, Status: corev1.ConditionFalse, LastTransitionTime: since},
			{Type: corev1.PodScheduled, Status: corev1.ConditionFalse, Reason: corev1.PodReasonUnschedulable, Message: "no nodes", LastTransitionTime: since},
		}
	})
	group := f.AwaitGroup("shop", framework.MemberIs("web", v1alpha1.Failed), framework.MemberSays("web", "no nodes"))
	if stalledAt := group.Status.Conditions[1].LastTransitionTime; stalledAt.Time.Before(stuckAt) {
		t.Errorf("stalled at %s, before the pod was stuck at %s", stalledAt, stuckAt)
	}
}

func TestAKindWhoseSchemaPromisesConditionsIsAwaited(t *testing.T) {
	f := framework.New(t)
	f.StartController()
	widgets := f.InstallCRD(f.CRD("Widget"))
	fresh := f.Custom(widgets, "fresh")
	f.Create(fresh, f.Group("shop", fresh))
	f.AwaitGroup("shop", framework.IsReady)

	f.Update(widgets, func() {
		anything := apiextensionsv1.JSONSchemaProps{Type: "object", XPreserveUnknownFields: new(true)}
		widgets.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties = map[string]apiextensionsv1.JSONSchemaProps{"status": {
			Type: "object", Properties: map[string]apiextensionsv1.JSONSchemaProps{
				"conditions": {Type: "array", Items: &apiextensionsv1.JSONSchemaPropsOrArray{Schema: &anything}},
			},
		}}
	})
	f.AwaitGroup("shop", framework.MemberIs("fresh", v1alpha1.InProgress), framework.ConditionSays(v1alpha1.ConditionReady, fmt.Sprintf("Widget %s/fresh", f.Namespace)))
}

func TestStuckAfterSetsWhenTroubleIsFailed(t *testing.T) {
	f := framework.New(t)
	f.Simulate()
	f.StartController("--stuck-after=2s")
	web, patient := f.Deployment("web", "shop:broken"), f.Deployment("patient", "shop:broken")
	patient.Annotations = map[string]string{"rollcall.dev/stuck-after": "1h"}
	f.Create(patient, web, f.Group("shop", web, patient))
	f.AwaitGroup("shop", framework.MemberIs("web", v1alpha1.Failed), framework.MemberIs("patient", v1alpha1.InProgress), framework.MemberSays("patient", "shop:broken"))
}
