package engine_test

import (
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"rollcall.dev/rollcall/internal/engine/enginetest"
	"rollcall.dev/rollcall/internal/groupstatus"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// warningCases have the member first, and want its "Reason: message".
type warningCases map[string]struct {
	objects []*unstructured.Unstructured
	want    string
}

func just(objects ...*unstructured.Unstructured) []*unstructured.Unstructured { return objects }

// run also checks what holds for every warning.
func (cases warningCases) run(t *testing.T) {
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			runWithNetworking(t, func(t *testing.T, h *enginetest.Harness) {
				h.Put(c.objects...)
				h.Start()
				h.List(shop, c.objects[0])
				if c.want == "" {
					expectNeverWarned(t, h, shop)
					expectMetric(t, h, "rollcall_group_warnings", "shop/shop=0")
					return
				}
				expectEntry(t, h, "Current "+c.want)
				why := groupstatus.Explain(h.Group(shop).Status.ResourceStatuses[0])
				if got, want := warningsIn(h.Group(shop)), why.Reason+": "+groupstatus.DisplayName(h.Group(shop).Spec.Resources[0])+": "+why.Message; got != want {
					t.Errorf("the group's warnings are %q, want %q", got, want)
				}
				expectMetric(t, h, "rollcall_group_warnings", "shop/shop=1")
				h.Start()
				if h.Advance(time.Minute); len(h.Writes(shop)) != 1 {
					t.Errorf("%d writes, want Ready and the warning in one, and none after a restart", len(h.Writes(shop)))
				}

				ignored := c.objects[0].DeepCopy()
				ignored.SetAnnotations(map[string]string{"rollcall.dev/health": "ignore"})
				h.Put(ignored)
				expectWarnings(t, h, shop, "")
				expectEntry(t, h, string(kpt.Current)+" : ")
			})
		})
	}
}

func TestWarningsOfAService(t *testing.T) {
	const noPod, hasHTTP = "NoMatchingPods: selector app=web matches no pod", `spec: {containers: [{ports: [{name: http}]}]}`
	web, pod := webService(t, `selector: {app: web}`), webPod(t, hasHTTP)
	byName := func(port string) *unstructured.Unstructured {
		return webService(t, `selector: {app: web}, ports: [{port: 80, targetPort: 8080}, {port: 81, `+port+`}]`)
	}
	elsewhere, leaving, oldReplicaSet := pod.DeepCopy(), pod.DeepCopy(), webWorkload(t, "ReplicaSet", "replicas: 0", "")
	elsewhere.SetNamespace("other")
	leaving.SetDeletionTimestamp(&metav1.Time{Time: noon})
	oldReplicaSet.SetOwnerReferences([]metav1.OwnerReference{{Kind: "Deployment", Name: "web"}})
	onePod := func(selector string) *unstructured.Unstructured { return webService(t, "selector: {"+selector+"}") }
	const podName, podIndex = "statefulset.kubernetes.io/pod-name: ", "app: web, apps.kubernetes.io/pod-index: "
	three, none := webWorkload(t, "StatefulSet", "replicas: 3, ordinals: {start: 1}", "replicas: 2"), webWorkload(t, "StatefulSet", "replicas: 0", "")
	scaledUp := webWorkload(t, "Deployment", "replicas: 1", "observedGeneration: 1")
	scaledUp.SetGeneration(2)
	warningCases{
		"a named pod that is replaced": {just(onePod(podName+"web-3"), three), ""},
		"a named pod, scaled to zero":  {just(onePod("app: web, "+podName+"web-2"), none), ""},
		"a pod past the last":          {just(onePod(podName+"web-4"), three), "NoMatchingPods: .*"},
		"a pod before the first":       {just(onePod(podName+"web-0"), three), "NoMatchingPods: .*"},
		"a pod of another set":         {just(onePod("app: web, "+podName+"wbe-1"), none), "NoMatchingPods: .*"},
		"a named pod, a wrong label":   {just(onePod("app: wbe, "+podName+"web-1"), three), "NoMatchingPods: .*"},
		"an index that is replaced":    {just(onePod(podIndex+`"1"`), three), ""},
		"an index of a Deployment":     {just(onePod(podIndex+`"0"`), webWorkload(t, "Deployment", "replicas: 0", "")), "NoMatchingPods: .*"},
		"scaled up from zero":          {just(web, scaledUp), ""},
		"a misspelt selector":          {just(webService(t, `selector: {app: wbe}`), pod, webWorkload(t, "Deployment", "replicas: 0", "")), "NoMatchingPods: selector app=wbe matches no pod"},
		"one label of two":             {just(webService(t, `selector: {tier: back, app: web}`), pod), "NoMatchingPods: selector app=web,tier=back matches no pod"},
		"a pod without an owner":       {just(web, pod), ""},
		"a pod of another place":       {just(web, elsewhere), noPod},
		"a pod that has ended":         {just(web, webPod(t, `status: {phase: Succeeded}`)), noPod},
		"a pod that is leaving":        {just(web, leaving), noPod},
		"pods that are recreated":      {just(web, leaving, webWorkload(t, "Deployment", "replicas: 1", "")), ""},
		"no selector":                  {just(webService(t, `ports: [{port: 80}]`)), ""},
		"an external name":             {just(webService(t, `type: ExternalName, selector: {app: web}`)), ""},
		"a Deployment of zero":         {just(web, webWorkload(t, "Deployment", "replicas: 0", "")), ""},
		"a StatefulSet of zero":        {just(web, webWorkload(t, "StatefulSet", "replicas: 0", "")), ""},
		"an operator's ReplicaSet":     {just(web, webWorkload(t, "ReplicaSet", "replicas: 0", "")), ""},
		"an old ReplicaSet":            {just(web, oldReplicaSet), noPod},
		"a CronJob between runs":       {just(web, inShop(t, "batch/v1", "CronJob", "web", `spec: {jobTemplate: {spec: {template: {metadata: {labels: {app: web}}}}}}`)), ""},
		"pods that never came":         {just(web, webWorkload(t, "Deployment", "replicas: 1", "")), noPod},
		"pods not yet seen":            {just(web, webWorkload(t, "Deployment", "replicas: 1", available)), ""},
		"a named port":                 {just(byName("targetPort: http"), pod), ""},
		"a misspelt port":              {just(byName("targetPort: htpp"), pod), "TargetPortNotFound: no pod that selector app=web matches has a port named htpp"},
		"another protocol":             {just(byName("targetPort: http, protocol: UDP"), pod), "TargetPortNotFound: .* named http/UDP"},
		"a sidecar's port":             {just(byName("targetPort: http"), webPod(t, `spec: {initContainers: [{restartPolicy: Always, ports: [{name: http}]}]}`)), ""},
		"a port of the next pods":      {just(byName("targetPort: http"), webPod(t, ""), webWorkload(t, "Deployment", "replicas: 1", rolling)), ""},
		"a load balancer, stuck":       {just(webService(t, `type: LoadBalancer`)), "NoAddress: its load balancer has no address"},
		"a load balancer that's up":    {just(inShop(t, "v1", "Service", "web", `spec: {type: LoadBalancer}, status: {loadBalancer: {ingress: [{ip: 192.0.2.1}]}}`)), ""},
	}.run(t)
}

func TestWarningsOfAnIngressOrRoute(t *testing.T) {
	web := webService(t, `ports: [{name: http, port: 80}]`)
	to := func(service string) *unstructured.Unstructured {
		return webIngress(t, `rules: [{http: {paths: [{backend: {service: {`+service+`}}}]}}]`)
	}
	class := parse(t, `apiVersion: networking.k8s.io/v1, kind: IngressClass, metadata: {name: nginx}`)
	warningCases{
		"all there": {just(webIngress(t, `ingressClassName: nginx, tls: [{secretName: cert}, {}], defaultBackend: {service: {name: web, port: {name: http}}}`),
			web, class, inShop(t, "v1", "Secret", "cert", "")), ""},
		"no Service":           {just(to(`name: storefront, port: {number: 80}`), web), "BackendNotFound: Service storefront does not exist"},
		"no default Service":   {just(webIngress(t, `defaultBackend: {service: {name: storefront}}`)), "BackendNotFound: Service storefront does not exist"},
		"no such port number":  {just(to(`name: web, port: {number: 8080}`), web), "BackendPortNotFound: Service web has no port 8080"},
		"no such port name":    {just(to(`name: web, port: {name: https}`), web), "BackendPortNotFound: Service web has no port https"},
		"an external name":     {just(to(`name: web, port: {number: 443}`), webService(t, `type: ExternalName`)), ""},
		"an action, not a one": {just(to(`name: redirect, port: {name: use-annotation}`)), ""},
		"no Secret":            {just(webIngress(t, `tls: [{secretName: cert}, {secretName: cert}]`)), "TLSSecretNotFound: TLS Secret cert does not exist"},
		"no class":             {just(webIngress(t, `ingressClassName: ngnix`), class), "IngressClassNotFound: IngressClass ngnix does not exist"},
		"many things": {just(webIngress(t, `ingressClassName: x, tls: [{secretName: a}, {secretName: b}], defaultBackend: {service: {name: c}}`)),
			`BackendNotFound: Service c does not exist; TLS Secret a does not exist; TLS Secret b does not exist \(\+1 more\)`},

		"a route":                {just(acceptedRoute(t, `backendRefs: [{name: web, port: 80}, {group: s3.io, kind: Bucket, name: files}]`), web), ""},
		"a route's Service":      {just(acceptedRoute(t, `backendRefs: [{name: wbe, port: 80}]`), web), "BackendNotFound: Service wbe does not exist"},
		"a route's port":         {just(acceptedRoute(t, `backendRefs: [{name: web, port: 81}]`), web), "BackendPortNotFound: Service web has no port 81"},
		"a route's mirror":       {just(acceptedRoute(t, `filters: [{requestMirror: {backendRef: {name: copy}}}]`)), "BackendNotFound: Service copy does not exist"},
		"a backend's mirror":     {just(acceptedRoute(t, `backendRefs: [{name: web, port: 80, filters: [{requestMirror: {backendRef: {name: copy}}}]}]`), web), "BackendNotFound: Service copy does not exist"},
		"a route to other place": {just(acceptedRoute(t, `backendRefs: [{namespace: bank, name: web, port: 80}]`), web), "BackendNotFound: Service bank/web does not exist"},
	}.run(t)
}

func TestWarningsOfAWebhookConfiguration(t *testing.T) {
	closed, web := webhookOnWeb(t, "Validating", "Fail"), webService(t, "")
	warningCases{
		"no Service":        {just(closed), "BackendNotFound: it fails closed, and Service shop/web does not exist"},
		"a mutating one":    {just(webhookOnWeb(t, "Mutating", "Fail"), web), "NoReadyEndpoints: it fails closed, and Service shop/web has no ready endpoint"},
		"no ready endpoint": {just(closed, web, webEndpoints(t, `{conditions: {ready: false}}`)), "NoReadyEndpoints: .*"},
		"a ready endpoint":  {just(closed, web, webEndpoints(t, `{conditions: {ready: false}}, {conditions: {ready: true}}`)), ""},
		"no word on it":     {just(closed, web, webEndpoints(t, `{}`)), ""},
		"an external name":  {just(closed, webService(t, `type: ExternalName`)), ""},
		"it fails open":     {just(webhookOnWeb(t, "Validating", "Ignore")), ""},
	}.run(t)
}

func growingClaim(t *testing.T, size, status string) *unstructured.Unstructured {
	return inShop(t, "v1", "PersistentVolumeClaim", "data", `spec: {resources: {requests: {storage: `+size+`}}}, status: {phase: Bound, capacity: {storage: 1Gi}, `+status+`}`)
}

func resizingSince(minutes int) string {
	return `conditions: [{type: Resizing, status: "True", lastTransitionTime: "` + minutesPastNoon(minutes) + `"}]`
}

func TestWarningsOfAClaimAndADaemonSet(t *testing.T) {
	const stuck = "ResizeStuck: its resize from 1Gi to 2Gi is stuck"
	daemonSet := func(status string) *unstructured.Unstructured {
		return inShop(t, "apps/v1", "DaemonSet", "agent", `spec: {template: {spec: {nodeSelector: {disk: sdd}}}}, status: {observedGeneration: 1, `+status+`}`)
	}
	warningCases{
		"no resize":          {just(growingClaim(t, "1024Mi", "")), ""},
		"a new resize":       {just(growingClaim(t, "2Gi", resizingSince(-1))), ""},
		"an old resize":      {just(growingClaim(t, "2Gi", resizingSince(-11))), stuck},
		"nothing resizes it": {just(growingClaim(t, "2Gi", "")), stuck},
		"an error":           {just(growingClaim(t, "2Gi", `conditions: [{type: ControllerResizeError, status: "True", message: over quota}]`)), stuck + ": over quota"},
		"it is infeasible":   {just(growingClaim(t, "2Gi", resizingSince(0)+`, allocatedResourceStatuses: {storage: ControllerResizeInfeasible}`)), stuck},

		"no node": {just(daemonSet(`desiredNumberScheduled: 0`)), "NoMatchingNodes: it is meant for no node: none fits its nodeSelector disk=sdd and tolerations"},
		"a node":  {just(daemonSet(`desiredNumberScheduled: 1, currentNumberScheduled: 1, updatedNumberScheduled: 1, numberReady: 1, numberAvailable: 1`)), ""},
	}.run(t)
}

func TestTimeAloneRaisesAWarning(t *testing.T) {
	atNoon := func(object *unstructured.Unstructured, annotations map[string]string) *unstructured.Unstructured {
		object.SetCreationTimestamp(metav1.NewTime(noon))
		object.SetAnnotations(annotations)
		return object
	}
	retyped := webService(t, `type: LoadBalancer`)
	retyped.SetManagedFields([]metav1.ManagedFieldsEntry{{Time: &metav1.Time{Time: noon}, FieldsV1: &metav1.FieldsV1{Raw: []byte(`{"f:spec":{"f:type":{}}}`)}}})
	slowToStop := inShop(t, "apps/v1", "Deployment", "web", `spec: {template: {metadata: {labels: {app: web}}, spec: {terminationGracePeriodSeconds: 120}}}`)
	for name, c := range map[string]struct {
		objects []*unstructured.Unstructured
		after   time.Duration
		want    string
	}{
		"a new load balancer":   {just(atNoon(webService(t, `type: LoadBalancer`), nil)), 10 * time.Minute, "NoAddress"},
		"a new type":            {just(retyped), 10 * time.Minute, "NoAddress"},
		"an annotation":         {just(atNoon(webService(t, `type: LoadBalancer`), map[string]string{"rollcall.dev/stuck-after": "30m"})), 30 * time.Minute, "NoAddress"},
		"a resize":              {just(growingClaim(t, "2Gi", resizingSince(0))), 10 * time.Minute, "ResizeStuck"},
		"pods that stop slowly": {just(webService(t, `selector: {app: web}`), atNoon(slowToStop, nil)), 3 * time.Minute, "NoMatchingPods"},
		"pods that are due":     {just(webService(t, `selector: {app: web}`), atNoon(webWorkload(t, "Deployment", "replicas: 1", ""), nil)), time.Minute, "NoMatchingPods"},
	} {
		t.Run(name, func(t *testing.T) {
			runWithNetworking(t, func(t *testing.T, h *enginetest.Harness) {
				h.Put(c.objects...)
				h.Start()
				h.List(shop, c.objects[0])
				h.Advance(c.after - 3*time.Second)
				expectNeverWarned(t, h, shop)
				expectWarnings(t, h, shop, c.want+": .*")
			})
		})
	}
}
