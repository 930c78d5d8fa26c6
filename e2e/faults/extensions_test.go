package faults

import (
	"crypto/tls"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"rollcall.dev/rollcall/e2e/framework"
	"rollcall.dev/rollcall/e2e/framework/loopback"
)

// extensionServer is a place on loopback that kube-apiserver calls. It refuses
// connections except during serveExtension.
type extensionServer struct {
	address         string
	certPEM, keyPEM []byte
}

func newExtensionServer(f *framework.Fixture) extensionServer {
	f.T.Helper()
	cert, key, err := loopback.Certificate("extension." + f.Namespace + ".svc")
	f.Must(err)
	return extensionServer{address: f.Address(), certPEM: cert, keyPEM: key}
}

func serveExtension(f *framework.Fixture, at extensionServer, handler http.HandlerFunc) (stop func()) {
	f.T.Helper()
	certificate, err := tls.X509KeyPair(at.certPEM, at.keyPEM)
	f.Must(err)
	listener, err := net.Listen("tcp", at.address)
	f.Must(err)
	server := &http.Server{Handler: handler, TLSConfig: &tls.Config{Certificates: []tls.Certificate{certificate}}}
	go func() { _ = server.ServeTLS(listener, "", "") }()
	stop = func() { _ = server.Close() }
	f.T.Cleanup(stop)
	return stop
}

func answerJSON[T any](w http.ResponseWriter, body T) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(body)
}

// convertByRenaming is a conversion webhook for versions that differ only in name.
func convertByRenaming(w http.ResponseWriter, r *http.Request) {
	var review apiextensionsv1.ConversionReview
	if err := json.NewDecoder(r.Body).Decode(&review); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	review.Response = &apiextensionsv1.ConversionResponse{UID: review.Request.UID, Result: metav1.Status{Status: metav1.StatusSuccess}}
	for _, raw := range review.Request.Objects {
		object := &unstructured.Unstructured{}
		if err := object.UnmarshalJSON(raw.Raw); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		object.SetAPIVersion(review.Request.DesiredAPIVersion)
		review.Response.ConvertedObjects = append(review.Response.ConvertedObjects, runtime.RawExtension{Object: object})
	}
	answerJSON(w, review)
}

// aggregatedAPI has one kind, with one object that never changes.
type aggregatedAPI struct {
	server extensionServer
	meter  *unstructured.Unstructured
}

func registerAggregatedAPI(f *framework.Fixture) aggregatedAPI {
	f.T.Helper()
	api := aggregatedAPI{server: newExtensionServer(f), meter: f.Custom(f.CRD("Meter"), "meter")}
	api.meter.SetResourceVersion("1")
	host, port, err := net.SplitHostPort(api.server.address)
	f.Must(err)
	f.KubectlApply(fmt.Sprintf(`
apiVersion: v1
kind: Service
metadata: {name: extension}
spec: {type: ExternalName, externalName: %[1]s}
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: {name: v1.%[3]s}
spec:
  group: %[3]s
  version: v1
  groupPriorityMinimum: 100
  versionPriority: 1
  caBundle: %[5]s
  service: {namespace: %[4]s, name: extension, port: %[2]s}
`, host, port, api.meter.GroupVersionKind().Group, f.Namespace, base64.StdEncoding.EncodeToString(api.server.certPEM)))
	return api
}

func serveAggregatedAPI(f *framework.Fixture, api aggregatedAPI) (stop func()) {
	f.T.Helper()
	stop = serveExtension(f, api.server, api.answer)
	// A change spares the wait for kube-apiserver's next check.
	f.Kubectl("annotate", "--overwrite", "apiservice", "v1."+api.meter.GroupVersionKind().Group, "served-at="+time.Now().Format(time.RFC3339Nano))
	return stop
}

// answer does not stream lists, as most aggregated servers do not.
func (api aggregatedAPI) answer(w http.ResponseWriter, r *http.Request) {
	version := api.meter.GetAPIVersion()
	switch {
	case r.URL.Path == "/apis/"+version:
		answerJSON(w, metav1.APIResourceList{
			TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "APIResourceList"}, GroupVersion: version,
			APIResources: []metav1.APIResource{{Name: "meters", Kind: "Meter", Namespaced: true, Verbs: []string{"list", "watch"}}},
		})
	case r.URL.Path != "/apis/"+version+"/meters" && r.URL.Path != "/apis/"+version+"/namespaces/"+api.meter.GetNamespace()+"/meters":
		http.NotFound(w, r)
	case r.URL.Query().Has("sendInitialEvents"):
		http.Error(w, "sendInitialEvents is not supported", http.StatusUnprocessableEntity)
	case r.URL.Query().Has("watch"):
		w.Header().Set("Content-Type", "application/json")
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	default:
		answerJSON(w, metav1.List{
			TypeMeta: metav1.TypeMeta{APIVersion: version, Kind: "MeterList"}, ListMeta: metav1.ListMeta{ResourceVersion: "1"},
			Items: []runtime.RawExtension{{Object: api.meter}},
		})
	}
}
