package core

import (
	"fmt"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"

	"rollcall.dev/rollcall/e2e/framework"
	"rollcall.dev/rollcall/e2e/framework/proxy"
	"rollcall.dev/rollcall/internal/field"
	"rollcall.dev/rollcall/internal/kube"
	"rollcall.dev/rollcall/internal/kube/reflector"
	"rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

const elaborateDeployment = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      automountServiceAccountToken: false
      nodeSelector: {}
      hostAliases: [{ip: 192.0.2.1, hostnames: [db]}]
      securityContext: {runAsUser: 0, supplementalGroups: [0, 4000], seccompProfile: {type: RuntimeDefault}}
      tolerations: [{operator: Exists}, {key: spot, effect: NoExecute, tolerationSeconds: -1}]
      topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: ScheduleAnyway, labelSelector: {}}]
      affinity:
        nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: gpu, operator: Exists}]}]}}
        podAntiAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, podAffinityTerm: {topologyKey: zone}}]}
      initContainers: [{name: proxy, image: "proxy:1", restartPolicy: Always, startupProbe: {grpc: {port: 9000}}}]
      containers:
      - name: web
        image: "web:1"
        args: ["", "a <b> & \"é\"\n"]
        ports: [{name: http, containerPort: 8080}]
        envFrom: [{secretRef: {name: keys, optional: false}}]
        env:
        - {name: EMPTY, value: ""}
        - {name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
        - {name: CPU, valueFrom: {resourceFieldRef: {resource: limits.cpu}}}
        resources: {requests: {cpu: 0.25, memory: 1e8}, limits: {memory: 1024Mi}}
        readinessProbe: {httpGet: {port: http, httpHeaders: [{name: A, value: ""}]}}
        livenessProbe: {tcpSocket: {port: 8080}}
        lifecycle: {preStop: {sleep: {seconds: 5}}}
        securityContext: {capabilities: {drop: [ALL], add: []}, privileged: false}
        volumeMounts: [{name: cache, mountPath: /cache}]
      volumes:
      - {name: cache, emptyDir: {sizeLimit: 1Gi}}
      - {name: keys, projected: {sources: [{serviceAccountToken: {path: token}}, {configMap: {name: ca, items: [{key: a, path: a, mode: 0}]}}]}}
      - {name: data, csi: {driver: example.com, volumeAttributes: {size: ""}}}
`

// A template's digest is stored, so it must not depend on the encoding, even where the server's version is not that of our types.
func TestProtobufGivesTheServersOwnJSON(t *testing.T) {
	f := framework.New(t)
	f.KubectlApply(elaborateDeployment)
	httpClient, err := rest.HTTPClientFor(f.Cluster.Admin())
	f.Must(err)
	api, err := kube.NewClient(f.Cluster.Admin(), httpClient)
	f.Must(err)
	target := reflector.Target{Resource: appsv1.SchemeGroupVersion.WithResource("deployments")}
	podSpec := func(object *reflector.Unstructured, _ *reflector.DecodeError) string {
		return string(field.AppendJSON(nil, field.Map(*object).Map("spec", "template", "spec")))
	}
	key := types.NamespacedName{Namespace: f.Namespace, Name: "web"}
	want, found, err := reflector.NewLenientFeed(api, target, podSpec).Get(f.Ctx, key)
	f.Must(err)
	got, _, err := reflector.NewLazyFeed(api, target, appsv1.SchemeGroupVersion.WithKind("Deployment"), podSpec).Get(f.Ctx, key)
	if err != nil || !found || got != want {
		t.Errorf("got %v and\n%s\nwant\n%s", err, got, want)
	}
}

func TestMembersAndTheirPodsAreReadAsProtobuf(t *testing.T) {
	f := framework.New(t)
	settings, web := f.ConfigMap("settings"), f.Deployment("web", "web:1")
	f.Create(settings, web, f.Group("shop", settings, web))
	f.UpdateStatus(web, func() { web.Status.ObservedGeneration = 1 })
	f.StartController()
	f.AwaitGroup("shop", framework.MemberIs("settings", v1alpha1.Current), framework.MemberIs("web", v1alpha1.InProgress))
	for _, resource := range []string{"configmaps", "deployments", "pods"} {
		f.Eventually("a watch on "+resource, func() error {
			if requests := f.Proxy.Requests().Where(proxy.For(resource, "watch")); len(requests) == 0 || !requests[0].Protobuf {
				return fmt.Errorf("the first of these is not for protobuf:\n%s", requests)
			}
			return nil
		})
	}
}
