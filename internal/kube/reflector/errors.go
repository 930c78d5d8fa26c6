package reflector

import (
	"errors"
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

// pagesMayWork reports whether a plain list is worth trying after a streamed
// one failed: the server may lack the feature, or have no watch cache for the
// resource yet. A plain list then works, or names the real cause.
func pagesMayWork(err error) bool {
	switch kube.StatusCode(err) {
	case http.StatusBadRequest, http.StatusUnprocessableEntity, http.StatusInternalServerError, http.StatusGatewayTimeout:
		return true
	case http.StatusTooManyRequests:
		return strings.Contains(err.Error(), "initializing")
	default:
		return errors.Is(err, errStalled)
	}
}
