package kube_test

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"rollcall.dev/rollcall/internal/kube"
	"rollcall.dev/rollcall/internal/kube/kubetest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var (
	widgets = schema.GroupVersionResource{Group: "example.com", Version: "v1", Resource: "widgets"}
	widget  = &metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "a", UID: "u", ResourceVersion: "7"}}

	writes = map[string]func(kube.Writer, context.Context, metav1.Object) error{
		"Create": kube.Writer.Create, "Update": kube.Writer.Update, "Delete": kube.Writer.Delete,
		"UpdateStatus": func(w kube.Writer, ctx context.Context, object metav1.Object) error {
			_, err := w.UpdateStatus(ctx, object)
			return err
		},
	}
)

func writerFor(t *testing.T, server kubetest.Server) kube.Writer {
	t.Helper()
	return kube.NewWriter(server.Client(t), widgets)
}

func TestPath(t *testing.T) {
	pods := schema.GroupVersionResource{Version: "v1", Resource: "pods"}
	for want, got := range map[string]string{
		"/api/v1/pods":                 kube.Path(pods, ""),
		"/api/v1/namespaces/shop/pods": kube.Path(pods, "shop"),
		"/apis/example.com/v1/widgets": kube.Path(widgets, ""),
	} {
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestWriterRequests(t *testing.T) {
	const (
		path   = "/apis/example.com/v1/namespaces/shop/widgets"
		object = `{"metadata":{"name":"a","namespace":"shop","uid":"u","resourceVersion":"7"}}`
	)
	for name, want := range map[string]string{
		"Create":       "POST " + path + "?fieldManager=rollcall&fieldValidation=Strict " + object,
		"Update":       "PUT " + path + "/a?fieldManager=rollcall&fieldValidation=Strict " + object,
		"UpdateStatus": "PUT " + path + "/a/status?fieldManager=rollcall&fieldValidation=Ignore " + object,
		"Delete":       "DELETE " + path + `/a {"preconditions":{"uid":"u","resourceVersion":"7"}}`,
	} {
		var got, accept string
		writer := writerFor(t, func(request *http.Request) (*http.Response, error) {
			body, _ := io.ReadAll(request.Body)
			got, accept = request.Method+" "+request.URL.RequestURI()+" "+string(body), request.Header.Get("Accept")
			return kubetest.OK(widget)
		})
		if err := writes[name](writer, t.Context(), widget); err != nil || got != want || accept != kube.AcceptMetadata {
			t.Errorf("%s: error %v, Accept %q\n got %s\nwant %s", name, err, accept, got, want)
		}
	}
}

func TestUpdateStatusReturnsTheNewVersion(t *testing.T) {
	writer := writerFor(t, func(*http.Request) (*http.Response, error) {
		return kubetest.OK(json.RawMessage(`{"metadata": {"resourceVersion": "8"}}`))
	})
	if version, err := writer.UpdateStatus(t.Context(), widget); version != "8" || err != nil {
		t.Errorf("got version %q and error %v", version, err)
	}
}

func TestWriterTriesOnceAndKeepsTheServersMessage(t *testing.T) {
	for name, write := range writes {
		requests := 0
		writer := writerFor(t, func(*http.Request) (*http.Response, error) {
			requests++
			response, err := kubetest.Fail(apierrors.NewTooManyRequests("the queue is full", 1))
			response.Header.Set("Retry-After", "1")
			return response, err
		})
		if err := write(writer, t.Context(), widget); requests != 1 || err == nil || !strings.Contains(err.Error(), "the queue is full") {
			t.Errorf("%s: %d requests, and the error %v", name, requests, err)
		}
	}
}

func TestNotFoundIsOutdatedExceptOnCreate(t *testing.T) {
	writer := writerFor(t, func(*http.Request) (*http.Response, error) {
		return kubetest.Fail(apierrors.NewNotFound(schema.GroupResource{Resource: "namespaces"}, "shop"))
	})
	for name, want := range map[string]kube.Failure{
		"Create": kube.Transient, "Update": kube.Outdated, "UpdateStatus": kube.Outdated, "Delete": kube.Outdated,
	} {
		if err := writes[name](writer, t.Context(), widget); kube.Classify(err) != want || !apierrors.IsNotFound(err) {
			t.Errorf("%s: %v has class %d, want %d", name, err, kube.Classify(err), want)
		}
	}
}

func TestWriteThatHangsTimesOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		writer := writerFor(t, func(request *http.Request) (*http.Response, error) {
			<-request.Context().Done()
			return nil, request.Context().Err()
		})
		for want, writer := range map[time.Duration]kube.Writer{30 * time.Second: writer, time.Second: writer.WithTimeout(time.Second)} {
			start := time.Now()
			if err := writer.Update(t.Context(), widget); !errors.Is(err, context.DeadlineExceeded) || time.Since(start) != want {
				t.Errorf("got %v after %s, want a time-out after %s", err, time.Since(start), want)
			}
		}
	})
}
