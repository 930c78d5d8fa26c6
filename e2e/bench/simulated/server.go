// Package simulated is an API server for more objects than etcd could hold beside
// the benchmark. It streams groups and the ConfigMaps that they list, and takes the
// groups' statuses. Discovery and all other resources are those of a real server.
package simulated

import (
	"context"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"rollcall.dev/rollcall/e2e/framework/controlplane"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

const (
	groupsAPI = "/apis/kpt.dev/v1alpha1"
	coreAPI   = "/api/v1"
)

// Server is a running simulation.
type Server struct {
	listener *httptest.Server
	admin    *rest.Config

	mu sync.Mutex
	// unserved is the first request for something that is not simulated.
	unserved error
}

// Start serves the groups, without a status, and a copy of member for each object
// that they list. It stores nothing in the cluster. The caller must call Close.
func Start(ctx context.Context, cluster *controlplane.ControlPlane, seeded []*kpt.ResourceGroup, member client.Object) (*Server, error) {
	memberMeta, err := stampedBy(ctx, cluster, member)
	if err != nil {
		return nil, err
	}
	groupMeta, err := stampedBy(ctx, cluster, seeded[0].DeepCopy())
	if err != nil {
		return nil, err
	}
	members := newMembers(seeded, memberMeta)
	groups, err := newGroups(seeded, groupMeta, members.version)
	if err != nil {
		return nil, err
	}
	s := &Server{admin: cluster.Admin()}
	others, err := forwarder(s.admin)
	if err != nil {
		return nil, err
	}

	routes := http.NewServeMux()
	routes.Handle("/", others)
	for api, resource := range map[string]string{coreAPI: "configmaps", groupsAPI: kpt.Resource} {
		for _, path := range []string{"/" + resource, "/namespaces/{namespace}/" + resource, "/namespaces/{namespace}/" + resource + "/"} {
			routes.Handle(api+path, s.handler(func(http.ResponseWriter, *http.Request) error { return errNotSimulated }))
		}
	}
	routes.Handle("GET "+coreAPI+"/configmaps", s.handler(members.watch))
	routes.Handle("GET "+groupsAPI+"/resourcegroups", s.handler(groups.get))
	routes.Handle("PUT "+groupsAPI+"/namespaces/{namespace}/resourcegroups/{name}/status", s.handler(groups.updateStatus))

	s.listener = httptest.NewUnstartedServer(routes)
	s.listener.EnableHTTP2, s.listener.Config.ErrorLog = true, log.New(io.Discard, "", 0)
	s.listener.StartTLS()
	return s, nil
}

// stampedBy returns the metadata that a real server gives to a new object.
func stampedBy(ctx context.Context, cluster *controlplane.ControlPlane, object client.Object) (metav1.ObjectMeta, error) {
	object.SetNamespace(metav1.NamespaceDefault)
	err := cluster.Client.Create(ctx, object, client.DryRunAll)
	return metav1.ObjectMeta{CreationTimestamp: object.GetCreationTimestamp(), Generation: object.GetGeneration(), ManagedFields: object.GetManagedFields()}, err
}

// forwarder passes on the client's own credentials.
func forwarder(upstream *rest.Config) (http.Handler, error) {
	address, err := url.Parse(upstream.Host)
	if err != nil {
		return nil, err
	}
	transport, err := rest.TransportFor(rest.AnonymousClientConfig(upstream))
	return &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(address) }, Transport: transport, FlushInterval: -1, ErrorLog: log.New(io.Discard, "", 0),
	}, err
}

// Admin returns a new config for the real server's admin.
func (s *Server) Admin() *rest.Config {
	config := rest.CopyConfig(s.admin)
	config.Host = s.listener.URL
	config.TLSClientConfig = rest.TLSClientConfig{CAData: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: s.listener.Certificate().Raw})}
	return config
}

// Close fails if a client asked for something that is not simulated: it then did not behave as it would on a real server.
func (s *Server) Close() error {
	s.listener.CloseClientConnections()
	s.listener.Close()
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.unserved
}

var errNotSimulated = errors.New("the simulated API server does not serve this")

// handler answers an error with a Status, so serve must return one only before it has answered.
func (s *Server) handler(serve func(http.ResponseWriter, *http.Request) error) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		err := serve(w, r)
		if err == nil {
			return
		}
		failure, isStatus := errors.AsType[*apierrors.StatusError](err)
		if !isStatus {
			failure = apierrors.NewBadRequest(err.Error())
			s.mu.Lock()
			if s.unserved == nil {
				s.unserved = fmt.Errorf("%s %s: %w", r.Method, r.URL, err)
			}
			s.mu.Unlock()
		}
		failure.ErrStatus.APIVersion, failure.ErrStatus.Kind = "v1", "Status"
		answer(w, int(failure.ErrStatus.Code), failure.ErrStatus)
	})
}

func answer[T any](w http.ResponseWriter, code int, body T) {
	w.Header().Set("Content-Type", runtime.ContentTypeJSON)
	w.WriteHeader(code)
	_ = json.NewEncoder(w).Encode(body) //nolint:errchkjson // It fails only if the client has gone.
}
