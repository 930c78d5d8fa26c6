package kube

import (
	"errors"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

// Failure classes the error of a write by what to do about it.
type Failure int

const (
	// NoFailure is the class of nil.
	NoFailure Failure = iota
	// Outdated means that the object has changed, come or gone. Its watch will say so.
	Outdated
	// TooLarge means that only a smaller object can be accepted.
	TooLarge
	// Refused means that the content was rejected. Retry slowly: nothing tells
	// when an admission check is lifted.
	Refused
	// Transient is any other error. Retry with a Backoff.
	Transient
)

// Classify returns the class of a write's error.
func Classify(err error) Failure {
	switch {
	case err == nil:
		return NoFailure
	case apierrors.IsConflict(err), apierrors.IsNotFound(err), apierrors.IsAlreadyExists(err):
		return Outdated
	case isTooLarge(err):
		return TooLarge
	case apierrors.IsInvalid(err), apierrors.IsBadRequest(err):
		return Refused
	default:
		return Transient
	}
}

// isTooLarge also knows etcd's refusals, which come as plain server errors.
func isTooLarge(err error) bool {
	return apierrors.IsRequestEntityTooLargeError(err) ||
		strings.Contains(err.Error(), "request is too large") || strings.Contains(err.Error(), "message larger than max")
}

// StatusCode is the HTTP status of an error, or 0 if the API server did not answer.
func StatusCode(err error) int32 {
	var status apierrors.APIStatus
	if errors.As(err, &status) {
		return status.Status().Code
	}
	return 0
}
