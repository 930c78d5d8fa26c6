package drills

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/intstr"

	"rollcall.dev/rollcall/e2e/node/cluster"
)

const (
	openPort, closedPort = 8080, 8081
	// listen opens openPort in the background.
	listen = "httpd -p 8080; "
	// idle runs until the pod is deleted.
	idle = "trap exit TERM; sleep 1d & wait"
)

// podOption changes a pod whose one container, app, idles.
type podOption func(pod *corev1.PodSpec, app *corev1.Container)

func podSpec(options []podOption) corev1.PodSpec {
	pod := corev1.PodSpec{Containers: []corev1.Container{shell("app", idle)}, TerminationGracePeriodSeconds: new(int64(1))}
	for _, option := range options {
		option(&pod, &pod.Containers[0])
	}
	return pod
}

func shell(name, script string) corev1.Container {
	return corev1.Container{Name: name, Image: cluster.Busybox, Command: []string{"sh", "-c", script}}
}

func probeOf(port int32) *corev1.Probe {
	return &corev1.Probe{PeriodSeconds: 2, ProbeHandler: corev1.ProbeHandler{TCPSocket: &corev1.TCPSocketAction{Port: intstr.FromInt32(port)}}}
}

func command(args ...string) podOption {
	return func(_ *corev1.PodSpec, app *corev1.Container) { app.Command = args }
}

func runs(script string) podOption { return command("sh", "-c", script) }

// serves runs a script, and is ready while that listens.
func serves(script string) podOption {
	return func(pod *corev1.PodSpec, app *corev1.Container) {
		runs(script)(pod, app)
		app.ReadinessProbe = probeOf(openPort)
	}
}

func image(name string) podOption {
	return func(_ *corev1.PodSpec, app *corev1.Container) { app.Image = cluster.Registry + "/" + name }
}

func initContainer(name, script string) podOption {
	return func(pod *corev1.PodSpec, _ *corev1.Container) {
		pod.InitContainers = append(pod.InitContainers, shell(name, script))
	}
}

func sidecar(name, script string) podOption {
	return func(pod *corev1.PodSpec, _ *corev1.Container) {
		container := shell(name, script)
		container.RestartPolicy = new(corev1.ContainerRestartPolicyAlways)
		pod.InitContainers = append(pod.InitContainers, container)
	}
}

func mounts(source corev1.VolumeSource) podOption {
	return func(pod *corev1.PodSpec, app *corev1.Container) {
		pod.Volumes = []corev1.Volume{{Name: "data", VolumeSource: source}}
		app.VolumeMounts = []corev1.VolumeMount{{Name: "data", MountPath: "/data"}}
	}
}

var (
	// mountsScratch keeps /data from one start of the container to the next.
	mountsScratch   = mounts(corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}})
	mountsClaim     = mounts(corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: "uploads"}})
	mountsConfigMap = mounts(corev1.VolumeSource{ConfigMap: &corev1.ConfigMapVolumeSource{LocalObjectReference: corev1.LocalObjectReference{Name: "features"}}})
)

func needsCredentials(_ *corev1.PodSpec, app *corev1.Container) {
	key := &corev1.SecretKeySelector{LocalObjectReference: corev1.LocalObjectReference{Name: "credentials"}, Key: "token"}
	app.Env = []corev1.EnvVar{{Name: "TOKEN", ValueFrom: &corev1.EnvVarSource{SecretKeyRef: key}}}
}

func neverPulls(_ *corev1.PodSpec, app *corev1.Container) { app.ImagePullPolicy = corev1.PullNever }

func failsReadiness(_ *corev1.PodSpec, app *corev1.Container) {
	app.ReadinessProbe = probeOf(closedPort)
}

func failsLiveness(_ *corev1.PodSpec, app *corev1.Container) {
	app.LivenessProbe = probeOf(closedPort)
	app.LivenessProbe.FailureThreshold = 2
}

func failsStartup(_ *corev1.PodSpec, app *corev1.Container) { app.StartupProbe = probeOf(closedPort) }

func failsPostStart(_ *corev1.PodSpec, app *corev1.Container) {
	app.Lifecycle = &corev1.Lifecycle{PostStart: &corev1.LifecycleHandler{Exec: &corev1.ExecAction{Command: []string{"false"}}}}
}

func asksTooMuch(_ *corev1.PodSpec, app *corev1.Container) {
	app.Resources.Requests = corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("10000")}
}

func serviceAccount(name string) podOption {
	return func(pod *corev1.PodSpec, _ *corev1.Container) { pod.ServiceAccountName = name }
}

func schedulingGate(name string) podOption {
	return func(pod *corev1.PodSpec, _ *corev1.Container) {
		pod.SchedulingGates = []corev1.PodSchedulingGate{{Name: name}}
	}
}
