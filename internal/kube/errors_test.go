package kube_test

import (
	"context"
	"errors"
	"fmt"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"rollcall.dev/rollcall/internal/kube"
)

func TestClassify(t *testing.T) {
	resource, cause := schema.GroupResource{Resource: "widgets"}, errors.New("cause")
	for name, c := range map[string]struct {
		err  error
		want kube.Failure
		code int32
	}{
		"no error":          {nil, kube.NoFailure, 0},
		"conflict":          {apierrors.NewConflict(resource, "a", cause), kube.Outdated, 409},
		"wrapped conflict":  {fmt.Errorf("writing: %w", apierrors.NewConflict(resource, "a", cause)), kube.Outdated, 409},
		"deleted":           {apierrors.NewNotFound(resource, "a"), kube.Outdated, 404},
		"created":           {apierrors.NewAlreadyExists(resource, "a"), kube.Outdated, 409},
		"server's limit":    {apierrors.NewRequestEntityTooLargeError("limit is 3145728"), kube.TooLarge, 413},
		"etcd's limit":      {apierrors.NewInternalError(errors.New("etcdserver: request is too large")), kube.TooLarge, 500},
		"etcd client limit": {apierrors.NewInternalError(errors.New("trying to send message larger than max")), kube.TooLarge, 500},
		"invalid":           {apierrors.NewInvalid(schema.GroupKind{Kind: "Widget"}, "a", nil), kube.Refused, 422},
		"denied by webhook": {apierrors.NewBadRequest("admission webhook denied the request"), kube.Refused, 400},
		"forbidden":         {apierrors.NewForbidden(resource, "a", cause), kube.Transient, 403},
		"throttled":         {apierrors.NewTooManyRequests("later", 1), kube.Transient, 429},
		"server error":      {apierrors.NewInternalError(cause), kube.Transient, 500},
		"no answer":         {context.DeadlineExceeded, kube.Transient, 0},
	} {
		if got, code := kube.Classify(c.err), kube.StatusCode(c.err); got != c.want || code != c.code {
			t.Errorf("%s: got class %d and code %d, want %d and %d", name, got, code, c.want, c.code)
		}
	}
}

func TestIsUnknownField(t *testing.T) {
	err := apierrors.NewBadRequest(`strict decoding error: unknown field "spec.subgroups"`)
	if !kube.IsUnknownField(err, "spec.subgroups") {
		t.Error("the field that the server named is not recognized")
	}
	if kube.IsUnknownField(err, "spec") || kube.IsUnknownField(nil, "spec") {
		t.Error("a field that the server did not name counts as unknown")
	}
}
