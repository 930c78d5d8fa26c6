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
	// Outdated means that the object was changed, created or deleted meanwhile.
	// Wait for its watch to deliver that.
	Outdated
	// TooLarge means that only a smaller object can be accepted.
	TooLarge
	// Refused means that the content was rejected. Retry slowly: no event
	// announces that an admission check was lifted.
	Refused
	// Transient is any other error. Retry with a Backoff.
	Transient
)

// missingParentError is a NotFound in answer to a create. It is about the
// namespace or the resource, so no event of the object will follow.
type missingParentError struct{ error }

func (e missingParentError) Unwrap() error { return e.error }

// Classify returns the class of a write's error.
func Classify(err error) Failure {
	switch {
	case err == nil:
		return NoFailure
	case errors.As(err, new(missingParentError)):
		return Transient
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

// isTooLarge includes etcd's size limits, which arrive as plain server errors.
func isTooLarge(err error) bool {
	return apierrors.IsRequestEntityTooLargeError(err) ||
		strings.Contains(err.Error(), "request is too large") || strings.Contains(err.Error(), "message larger than max")
}

// IsUnknownField reports whether a Create or Update failed because the server's
// schema lacks a field, given as a path such as "spec.subgroups".
func IsUnknownField(err error, field string) bool {
	return apierrors.IsBadRequest(err) && strings.Contains(err.Error(), `unknown field "`+field+`"`)
}

// StatusCode is the HTTP status of an error, or 0 if the API server did not answer.
func StatusCode(err error) int32 {
	var status apierrors.APIStatus
	if errors.As(err, &status) {
		return status.Status().Code
	}
	return 0
}
