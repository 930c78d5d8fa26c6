package query

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

func TestRead(t *testing.T) {
	for name, c := range map[string]struct {
		selection   Selection
		fault       fault
		want        string
		roots       []string
		gets, lists int
	}{
		"one group":          {selection: named("c"), want: "c@3", roots: []string{"c"}, gets: 1},
		"an absent group":    {selection: named("x"), want: "x:absent", roots: []string{"x"}, gets: 1},
		"an impossible name": {selection: named("shop/x/y"), want: "x/y:absent", roots: []string{"shop/x/y"}},
		"no subgroups":       {selection: Selection{Names: named("a").Names}, want: "a@1", roots: []string{"a"}, gets: 1},
		"subgroups on a cycle, each once": {
			selection: named("a"), want: "a@1 b@2 gone:absent web/d@4", roots: []string{"a"}, gets: 4,
		},
		"a denied subgroup": {
			selection: named("a"), fault: refuse(http.StatusForbidden).on("b"), want: "a@1 b:denied gone:absent", roots: []string{"a"}, gets: 3,
		},
		"a namespace, in pages": {selection: Selection{Namespace: "shop"}, want: "a@1 b@2 c@3", roots: []string{"a", "b", "c"}, lists: 2},
		"all namespaces":        {want: "a@1 b@2 c@3 web/d@4", roots: []string{"a", "b", "c", "web/d"}, lists: 2},
		"a selector, and subgroups outside it": {
			selection: Selection{Selector: "name in (a,b)", Subgroups: true},
			want:      "a@1 b@2 gone:absent web/d@4", roots: []string{"a", "b"}, gets: 2, lists: 1,
		},
		"a throttled list": {
			selection: Selection{Namespace: "web"}, fault: fault(throttle).once(), want: "web/d@4", roots: []string{"web/d"}, lists: 2,
		},
		"a list on a reset connection": {
			selection: Selection{Namespace: "web"}, fault: fail(io.EOF).once(), want: "web/d@4", roots: []string{"web/d"}, lists: 2,
		},
	} {
		bubble(t, name, func(t *testing.T, s *server) {
			s.put("a", "b", "gone")
			s.put("b", "web/d")
			s.put("c")
			s.put("web/d", "a")
			s.inject(c.fault)
			view, err := s.client.Read(t.Context(), c.selection)
			if got := describe(view); err != nil || got != c.want || !slices.Equal(view.Roots, named(c.roots...).Names) {
				t.Errorf("got %q with roots %v and error %v, want %q with roots %v", got, view.Roots, err, c.want, c.roots)
			}
			if gets, lists := len(s.received("get")), len(s.received("list")); gets != c.gets || lists != c.lists || len(s.received("")) != gets+lists {
				t.Errorf("made %d gets and %d lists, want %d and %d and nothing else", gets, lists, c.gets, c.lists)
			}
		})
	}
}

func bubble(t *testing.T, name string, test func(*testing.T, *server)) {
	t.Run(name, func(t *testing.T) { synctest.Test(t, func(t *testing.T) { test(t, newServer(t)) }) })
}

func TestReadFails(t *testing.T) {
	notServed := func(err error) bool { return errors.Is(err, ErrNotServed) }
	says := func(text string) func(error) bool {
		return func(err error) bool { return err != nil && strings.Contains(err.Error(), text) }
	}
	for name, c := range map[string]struct {
		selection Selection
		fault     fault
		is        func(error) bool
	}{
		"get without the CRD":     {named("a"), withoutCRD, notServed},
		"list without the CRD":    {Selection{}, withoutCRD, notServed},
		"a 404 that names none":   {named("a"), refuse(http.StatusNotFound), notServed},
		"a denied root":           {named("a"), refuse(http.StatusForbidden), apierrors.IsForbidden},
		"a denied list":           {Selection{}, refuse(http.StatusForbidden), apierrors.IsForbidden},
		"an error on a subgroup":  {named("a"), refuse(http.StatusServiceUnavailable).on("b"), apierrors.IsServiceUnavailable},
		"a truncated list":        {Selection{}, answer(http.StatusOK, `{"items":[`), says("cannot read the server's answer")},
		"a login page":            {named("a"), answer(http.StatusOK, "<html>"), says("cannot read the server's answer")},
		"a path as the namespace": {Selection{Namespace: ".."}, nil, says(`invalid namespace ".."`)},
	} {
		bubble(t, name, func(t *testing.T, s *server) {
			s.put("a", "b")
			s.inject(c.fault)
			if _, err := s.client.Read(t.Context(), c.selection); !c.is(err) {
				t.Errorf("wrong error: %v", err)
			}
		})
	}
}

func TestSameVersions(t *testing.T) {
	s := newServer(t)
	read := func() View {
		view, err := s.client.Read(t.Context(), named("a"))
		if err != nil {
			t.Fatal(err)
		}
		return view
	}
	var earlier []View
	for _, step := range []func(){func() {}, func() { s.put("a", "b") }, func() { s.put("b") }, func() { s.put("b") }} {
		step()
		view := read()
		if !view.SameVersions(read()) || slices.ContainsFunc(earlier, view.SameVersions) {
			t.Errorf("%q must match itself and no earlier view", describe(view))
		}
		earlier = append(earlier, view)
	}
}

func TestSave(t *testing.T) {
	const collection = "/apis/kpt.dev/v1alpha1/namespaces/shop/resourcegroups"
	for _, c := range []struct {
		version string
		dryRun  bool
		want    string
	}{
		{"", false, "POST " + collection},
		{"", true, "POST " + collection + "?dryRun=All"},
		{"7", false, "PUT " + collection + "/a"},
		{"7", true, "PUT " + collection + "/a?dryRun=All"},
	} {
		s, group := newServer(t), object("a")
		group.ResourceVersion = c.version
		if err := s.client.Save(t.Context(), group, c.dryRun); err != nil {
			t.Fatal(err)
		}
		request := s.received("write")[0]
		if got := request.Method + " " + request.URL.RequestURI(); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
		var sent kpt.ResourceGroup
		body, _ := request.GetBody()
		err := json.NewDecoder(body).Decode(&sent)
		if err != nil || sent.GroupVersionKind() != kpt.GroupVersion.WithKind(kpt.Kind) || sent.ResourceVersion != c.version {
			t.Errorf("sent %+v: %v", sent, err)
		}
	}
}

func TestServerWarningsReachTheHandler(t *testing.T) {
	bubble(t, "get, write, list and watch", func(t *testing.T, s *server) {
		_, err := s.client.Get(t.Context(), ref("a"))
		if err := errors.Join(err, s.client.Save(t.Context(), object("a"), false)); err != nil {
			t.Fatal(err)
		}
		follow(t, s, named("a")).expect("a:absent")
		if want := slices.Repeat([]string{serverWarning}, 4); !slices.Equal(s.warnings, want) {
			t.Errorf("warnings = %q, want %q", s.warnings, want)
		}
	})
}
