package query

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/rest"

	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// server is an API server for groups. It is an http.RoundTripper with no
// sockets, so that tests can run on synctest's fake clock.
type server struct {
	client   *Client
	pageSize int

	mu sync.Mutex
	// history holds every change. A resource version is an index into it, plus one.
	history []change
	changed chan struct{}
	// watches maps each open watch to the name that it selects.
	watches  map[*io.PipeWriter]string
	fault    fault
	calls    []call
	warnings []string
}

type change struct {
	Type   watch.EventType    `json:"type"`
	Object *kpt.ResourceGroup `json:"object"`
}

// call is a request, in the terms of RBAC.
type call struct {
	*http.Request
	verb, namespace, name string
	at                    time.Time
}

// fault answers in the server's place, unless it returns two nils.
type fault func(call) (*http.Response, error)

const serverWarning = "this version is deprecated"

func newServer(t *testing.T) *server {
	s := &server{pageSize: 2, changed: make(chan struct{}), watches: map[*io.PipeWriter]string{}}
	var err error
	if s.client, err = NewClient(&rest.Config{Host: "http://127.0.0.1", Transport: s, WarningHandler: s}); err != nil {
		t.Fatal(err)
	}
	return s
}

// ref reads "namespace/name", or a name in the namespace shop.
func ref(name string) kpt.GroupRef {
	if namespace, name, ok := strings.Cut(name, "/"); ok {
		return kpt.GroupRef{Namespace: namespace, Name: name}
	}
	return kpt.GroupRef{Namespace: "shop", Name: name}
}

func named(names ...string) Selection {
	selection := Selection{Subgroups: true}
	for _, name := range names {
		selection.Names = append(selection.Names, ref(name))
	}
	return selection
}

// object has a label with its own name, for selectors.
func object(name string, subgroups ...string) *kpt.ResourceGroup {
	id := ref(name)
	return &kpt.ResourceGroup{
		ObjectMeta: metav1.ObjectMeta{Namespace: id.Namespace, Name: id.Name, Labels: map[string]string{"name": id.Name}},
		Spec:       kpt.ResourceGroupSpec{Subgroups: named(subgroups...).Names},
	}
}

func (s *server) put(name string, subgroups ...string) {
	s.record(change{watch.Modified, object(name, subgroups...)})
}

func (s *server) delete(name string) { s.record(change{watch.Deleted, object(name)}) }

func (s *server) record(next change) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.history = append(s.history, next)
	next.Object.ResourceVersion = strconv.Itoa(len(s.history))
	close(s.changed)
	s.changed = make(chan struct{})
}

func (s *server) inject(next fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.fault = next
}

// cut breaks the connection of every open watch.
func (s *server) cut() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for stream := range s.watches {
		stream.CloseWithError(io.ErrUnexpectedEOF)
	}
}

// watched returns the names that the open watches select.
func (s *server) watched() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return strings.Join(slices.Sorted(maps.Values(s.watches)), " ")
}

// received returns the calls with a verb, or all of them for "".
func (s *server) received(verb string) []call {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.calls), func(c call) bool { return verb != "" && c.verb != verb })
}

func (s *server) HandleWarningHeader(_ int, _, text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.warnings = append(s.warnings, text)
}

func (s *server) RoundTrip(request *http.Request) (*http.Response, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := parseCall(request)
	if s.calls = append(s.calls, c); s.fault != nil {
		if response, err := s.fault(c); response != nil || err != nil {
			return response, err
		}
	}
	switch c.verb {
	case "watch":
		reader, writer := io.Pipe()
		s.watches[writer] = c.name
		go s.stream(c, writer)
		return respond(http.StatusOK, reader), nil
	case "list":
		return respondJSON(http.StatusOK, s.page(c)), nil
	case "get":
		if found := s.matching(c); len(found) > 0 {
			return respondJSON(http.StatusOK, found[0]), nil
		}
		return respondStatus(apierrors.NewNotFound(resource.GroupResource(), c.name).ErrStatus), nil
	default:
		return respond(http.StatusOK, request.Body), nil
	}
}

func parseCall(request *http.Request) call {
	c, query := call{Request: request, verb: "list", at: time.Now()}, request.URL.Query()
	path := strings.TrimPrefix(request.URL.Path, "/apis/kpt.dev/v1alpha1/")
	if below, ok := strings.CutPrefix(path, "namespaces/"); ok {
		c.namespace, path, _ = strings.Cut(below, "/")
	}
	c.name, _ = fields.ParseSelectorOrDie(query.Get("fieldSelector")).RequiresExactMatch("metadata.name")
	if name, ok := strings.CutPrefix(path, "resourcegroups/"); ok {
		c.verb, c.name = "get", name
	}
	if query.Has("watch") {
		c.verb = "watch"
	}
	if request.Method != http.MethodGet {
		c.verb = "write"
	}
	return c
}

func (c call) matches(group *kpt.ResourceGroup) bool {
	selector, _ := labels.Parse(c.URL.Query().Get("labelSelector"))
	return cmp.Or(c.namespace, group.Namespace) == group.Namespace && cmp.Or(c.name, group.Name) == group.Name &&
		selector.Matches(labels.Set(group.Labels))
}

func (c call) number(param string) int {
	number, _ := strconv.Atoi(c.URL.Query().Get(param))
	return number
}

func (s *server) matching(c call) (found []kpt.ResourceGroup) {
	latest := map[string]change{}
	for _, past := range s.history {
		latest[past.Object.Namespace+"/"+past.Object.Name] = past
	}
	for _, key := range slices.Sorted(maps.Keys(latest)) {
		if last := latest[key]; last.Type != watch.Deleted && c.matches(last.Object) {
			found = append(found, *last.Object)
		}
	}
	return found
}

func (s *server) page(c call) kpt.ResourceGroupList {
	page := kpt.ResourceGroupList{Items: s.matching(c)[c.number("continue"):]}
	if page.ResourceVersion = strconv.Itoa(len(s.history)); len(page.Items) > s.pageSize {
		page.Items, page.Continue = page.Items[:s.pageSize], strconv.Itoa(c.number("continue")+s.pageSize)
	}
	return page
}

func (s *server) stream(c call, writer *io.PipeWriter) {
	defer func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.watches, writer)
		writer.Close()
	}()
	timeout := time.After(time.Duration(c.number("timeoutSeconds")) * time.Second)
	for sent := c.number("resourceVersion"); ; {
		s.mu.Lock()
		unsent, changed := s.history[sent:], s.changed
		s.mu.Unlock()
		for _, next := range unsent {
			if sent++; c.matches(next.Object) && json.NewEncoder(writer).Encode(next) != nil {
				return
			}
		}
		select {
		case <-changed:
		case <-timeout:
			return
		case <-c.Context().Done():
			return
		}
	}
}

func respond(code int, body io.Reader) *http.Response {
	closer, ok := body.(io.ReadCloser)
	if !ok {
		closer = io.NopCloser(body)
	}
	header := http.Header{"Content-Type": {"application/json"}, "Warning": {fmt.Sprintf("299 - %q", serverWarning)}}
	return &http.Response{StatusCode: code, Header: header, Body: closer}
}

func respondJSON[T any](code int, content T) *http.Response {
	body, _ := json.Marshal(content)
	return respond(code, bytes.NewReader(body))
}

func respondStatus(status metav1.Status) *http.Response {
	status.Kind, status.APIVersion, status.Status = "Status", "v1", metav1.StatusFailure
	return respondJSON(int(status.Code), status)
}

// refuse answers with a Status whose message is the text of the code.
func refuse(code int) fault {
	return func(call) (*http.Response, error) {
		return respondStatus(metav1.Status{Code: int32(code), Message: http.StatusText(code)}), nil
	}
}

func fail(err error) fault { return func(call) (*http.Response, error) { return nil, err } }

func answer(code int, body string) fault {
	return func(call) (*http.Response, error) { return respond(code, strings.NewReader(body)), nil }
}

// withoutCRD is how an API server answers for a path that it does not know.
func withoutCRD(call) (*http.Response, error) {
	response := respond(http.StatusNotFound, strings.NewReader("404 page not found"))
	response.Header.Set("Content-Type", "text/plain")
	return response, nil
}

func throttle(call) (*http.Response, error) {
	response := respondStatus(apierrors.NewTooManyRequests("slow down", 1).ErrStatus)
	response.Header.Set("Retry-After", "1")
	return response, nil
}

// silence accepts a request, and then sends nothing and never ends it.
func silence(c call) (*http.Response, error) {
	reader, writer := io.Pipe()
	go func() {
		<-c.Context().Done()
		writer.CloseWithError(c.Context().Err())
	}()
	return respond(http.StatusOK, reader), nil
}

// on limits a fault to the calls with a verb, or for a group's name.
func (f fault) on(verbOrName string) fault {
	return func(c call) (*http.Response, error) {
		if c.verb != verbOrName && c.name != verbOrName {
			return nil, nil
		}
		return f(c)
	}
}

func (f fault) once() fault {
	spent := false
	return func(c call) (response *http.Response, err error) {
		if !spent {
			response, err = f(c)
			spent = response != nil || err != nil
		}
		return response, err
	}
}

// describe gives a view as "name@version", "name:absent" and "name:denied", and then its flags.
func describe(view View) string {
	var words []string
	for id, lookup := range view.Index {
		name := strings.TrimPrefix(id.Namespace+"/"+id.Name, "shop/")
		switch {
		case lookup.Group != nil:
			words = append(words, name+"@"+lookup.Group.ResourceVersion)
		case lookup.Denied != nil:
			words = append(words, name+":denied")
		default:
			words = append(words, name+":absent")
		}
	}
	slices.Sort(words)
	if view.Loading {
		words = append(words, "loading")
	}
	if view.Trouble != nil {
		words = append(words, "trouble")
	}
	if view.Fatal {
		words = append(words, "fatal")
	}
	return strings.Join(words, " ")
}
