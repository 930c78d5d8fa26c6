package peers

import "fmt"

// bootstrap creates the GitRepository fleet, and the Kustomization fleet that applies its directory of that name.
func (s site) bootstrap() {
	s.T.Helper()
	s.KubectlApply(`
apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata: {name: fleet}
spec: {interval: 1m, url: "https://example.com/fleet.git", ref: {branch: main}}
---` + s.kustomization("fleet"))
}

func (s site) kustomization(name string) string {
	return fmt.Sprintf(`
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: %[1]s}
spec:
  interval: 10m
  path: ./%[1]s
  prune: true
  targetNamespace: %[2]s
  sourceRef: {kind: GitRepository, name: fleet}
`, name, s.Namespace)
}

func deployment(name, image string) string {
	return fmt.Sprintf(`
apiVersion: apps/v1
kind: Deployment
metadata: {name: %[1]s}
spec:
  replicas: 1
  selector: {matchLabels: {app: %[1]s}}
  template:
    metadata: {labels: {app: %[1]s}}
    spec:
      containers: [{name: app, image: "%[2]s"}]
`, name, image)
}

// rejected is an object that the API server refuses.
const rejected = `
apiVersion: v1
kind: ConfigMap
metadata: {name: Not_A_Name}
`

// helmRelease has the chart of the OCIRepository named chart, and takes its values from a ConfigMap that Flux watches.
func helmRelease(chartVersion, values, valuesFrom string) files {
	return files{
		"fleet/chart.yaml": fmt.Sprintf(`
apiVersion: source.toolkit.fluxcd.io/v1
kind: OCIRepository
metadata: {name: chart}
spec: {interval: 10m, url: "oci://example.com/charts/shop", ref: {tag: %q}}
`, chartVersion),
		"fleet/values.yaml": fmt.Sprintf(`
apiVersion: v1
kind: ConfigMap
metadata: {name: values, labels: {reconcile.fluxcd.io/watch: Enabled}}
data: {values.yaml: %q}
`, "{"+valuesFrom+"}"),
		"fleet/release.yaml": fmt.Sprintf(`
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: shop}
spec:
  interval: 10m
  timeout: 20s
  chartRef: {kind: OCIRepository, name: chart}
  install: {disableOpenAPIValidation: true}
  upgrade: {disableOpenAPIValidation: true}
  valuesFrom: [{kind: ConfigMap, name: values}]
  values: {%s}
`, values),
	}
}

// shopChart runs the Deployment web, with the value image if that is set.
func shopChart(version, image string) files {
	return files{
		"shop/Chart.yaml":         fmt.Sprintf("{apiVersion: v2, name: shop, version: %s}", version),
		"shop/values.yaml":        fmt.Sprintf("image: %q", image),
		"shop/templates/web.yaml": deployment("web", "{{ required `the chart needs an image` .Values.image }}"),
	}
}
