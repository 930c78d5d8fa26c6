package drills

import (
	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

func named(name string) metav1.ObjectMeta { return metav1.ObjectMeta{Name: name} }

func labelsOf(name string) map[string]string { return map[string]string{"app": name} }

func selectorOf(name string) *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchLabels: labelsOf(name)}
}

func templateOf(name string, options []podOption) corev1.PodTemplateSpec {
	return corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: labelsOf(name)}, Spec: podSpec(options)}
}

// web is a Deployment of one pod.
func web(options ...podOption) *appsv1.Deployment {
	return &appsv1.Deployment{ObjectMeta: named("web"), Spec: appsv1.DeploymentSpec{Selector: selectorOf("web"), Template: templateOf("web", options)}}
}

func withReplicas(replicas int32, d *appsv1.Deployment) *appsv1.Deployment {
	d.Spec.Replicas = &replicas
	return d
}

func withDeadline(seconds int32, d *appsv1.Deployment) *appsv1.Deployment {
	d.Spec.ProgressDeadlineSeconds = &seconds
	return d
}

func withMinReady(seconds int32, d *appsv1.Deployment) *appsv1.Deployment {
	d.Spec.MinReadySeconds = seconds
	return d
}

// store is a StatefulSet of one pod.
func store(options ...podOption) *appsv1.StatefulSet {
	return &appsv1.StatefulSet{ObjectMeta: named("store"), Spec: appsv1.StatefulSetSpec{Selector: selectorOf("store"), Template: templateOf("store", options)}}
}

// agent is a DaemonSet.
func agent(options ...podOption) *appsv1.DaemonSet {
	return &appsv1.DaemonSet{ObjectMeta: named("agent"), Spec: appsv1.DaemonSetSpec{Selector: selectorOf("agent"), Template: templateOf("agent", options)}}
}

// migration is a Job.
func migration(restart corev1.RestartPolicy, retries int32, options ...podOption) *batchv1.Job {
	template := templateOf("migration", options)
	template.Spec.RestartPolicy = restart
	return &batchv1.Job{ObjectMeta: named("migration"), Spec: batchv1.JobSpec{BackoffLimit: &retries, Template: template}}
}

func webService(selects string) *corev1.Service {
	return &corev1.Service{ObjectMeta: named("web"), Spec: corev1.ServiceSpec{
		Selector: labelsOf(selects),
		Ports:    []corev1.ServicePort{{Port: 80, TargetPort: intstr.FromInt32(openPort)}},
	}}
}

func webIngress(service string) *networkingv1.Ingress {
	backend := &networkingv1.IngressServiceBackend{Name: service, Port: networkingv1.ServiceBackendPort{Number: 80}}
	return &networkingv1.Ingress{ObjectMeta: named("web"), Spec: networkingv1.IngressSpec{DefaultBackend: &networkingv1.IngressBackend{Service: backend}}}
}

const webhookName = "drill"

// webhookOn fails closed, for a kind that no cluster serves.
func webhookOn(namespace, service string) *admissionv1.ValidatingWebhookConfiguration {
	return &admissionv1.ValidatingWebhookConfiguration{ObjectMeta: named(webhookName), Webhooks: []admissionv1.ValidatingWebhook{{
		Name: "drill.example.com", AdmissionReviewVersions: []string{"v1"}, SideEffects: new(admissionv1.SideEffectClassNone),
		ClientConfig: admissionv1.WebhookClientConfig{Service: &admissionv1.ServiceReference{Namespace: namespace, Name: service}},
		Rules: []admissionv1.RuleWithOperations{{
			Operations: []admissionv1.OperationType{admissionv1.Create},
			Rule:       admissionv1.Rule{APIGroups: []string{"example.com"}, APIVersions: []string{"v1"}, Resources: []string{"orders"}},
		}},
	}}}
}

// credentials is the Secret that needsCredentials reads.
func credentials() *corev1.Secret {
	return &corev1.Secret{ObjectMeta: named("credentials"), StringData: map[string]string{"token": "drill"}}
}

func quotaOfNoPods() *corev1.ResourceQuota {
	return &corev1.ResourceQuota{ObjectMeta: named("no-pods"), Spec: corev1.ResourceQuotaSpec{
		Hard: corev1.ResourceList{corev1.ResourcePods: resource.MustParse("0")},
	}}
}

// claim is the PersistentVolumeClaim that mountsClaim mounts.
func claim(class string) *corev1.PersistentVolumeClaim {
	return &corev1.PersistentVolumeClaim{ObjectMeta: named("uploads"), Spec: corev1.PersistentVolumeClaimSpec{
		StorageClassName: &class,
		AccessModes:      []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
		Resources:        corev1.VolumeResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("1Gi")}},
	}}
}
