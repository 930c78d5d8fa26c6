package reflector

import (
	"errors"
	"io"
	"net/http"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"rollcall.dev/rollcall/internal/kube"
)

func needsRelist(err error) bool {
	code := kube.StatusCode(err)
	return code == http.StatusGone || code == http.StatusNotFound ||
		apierrors.HasStatusCause(err, metav1.CauseTypeResourceVersionTooLarge)
}

// pagesMayWork reports whether to try a paged list after a streamed one failed.
// The server may not support streaming, have no watch cache for the resource yet, or hang
// up on an object that it cannot encode. A paged list then succeeds, or fails with a more useful error.
func pagesMayWork(err error) bool {
	switch kube.StatusCode(err) {
	case http.StatusBadRequest, http.StatusUnprocessableEntity, http.StatusInternalServerError, http.StatusGatewayTimeout:
		return true
	case http.StatusTooManyRequests:
		return isInitializing(err)
	default:
		_, ended := errors.AsType[watchEndedError](err)
		return errors.Is(err, errStalled) || ended && errors.Is(err, io.EOF)
	}
}

// isInitializing tells the 429 of a watch cache that is being filled from that of a busy server.
func isInitializing(err error) bool { return strings.Contains(err.Error(), "initializing") }
