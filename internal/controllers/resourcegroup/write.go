package resourcegroup

import (
	"context"
	"encoding/json"
	"time"

	"github.com/go-logr/logr"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"rollcall.dev/rollcall/internal/groupstore"
	"rollcall.dev/rollcall/internal/kube"
	"rollcall.dev/rollcall/internal/kube/reflector"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

const (
	writeTimeout = 30 * time.Second
	refusedRetry = 30 * time.Second
)

// writeFailure classes an error by what to do about it.
type writeFailure int

const (
	noFailure writeFailure = iota
	// outdated: the group has changed or gone, and its watch will say so.
	outdated
	// tooLarge: try the smallest status, and after that wait for a change.
	tooLarge
	// refused: retry slowly. Nothing tells us when an admission check is lifted.
	refused
	// transient: retry with back-off.
	transient
)

func classify(err error) writeFailure {
	switch {
	case apierrors.IsConflict(err), apierrors.IsNotFound(err):
		return outdated
	case kube.Classify(err) == kube.TooLarge:
		return tooLarge
	case apierrors.IsInvalid(err), apierrors.IsBadRequest(err):
		return refused
	default:
		return transient
	}
}

// write stores a status over the version that it was computed from. If it does
// not, it returns the delay until the next pass.
func (p *pass) write(ctx context.Context, status kpt.ResourceGroupStatus) (delay time.Duration, written bool) {
	log, m := logr.FromContextOrDiscard(ctx), p.memory
	version, err := p.put(ctx, status)
	if err != nil {
		if ctx.Err() != nil {
			return untilTouched, false
		}
		return p.writeFailed(log, err), false
	}
	if m.failure != noFailure {
		log.Info("Writing the status again")
	}
	log.V(1).Info("Wrote the status", "resourceVersion", version)
	p.announcer.announce(p.object, status, &m.announced)
	p.reportWrite(status)

	stored := *p.object
	stored.ResourceVersion, stored.Status = version, status
	m.written = &stored
	m.failure, m.backoff = noFailure, kube.Backoff{}
	m.pace.spend(p.now)
	return untilTouched, true
}

func (p *pass) writeFailed(log logr.Logger, err error) time.Duration {
	m, failure := p.memory, classify(err)
	switch {
	case failure == outdated:
		m.written = nil
		return m.backoff.Next(err)
	case failure == tooLarge && m.tooLargeAt != p.object.Generation:
		m.tooLargeAt = p.object.Generation
		return time.Millisecond
	}

	m.retryAt = time.Now().Add(m.backoff.Next(err))
	delay, next := time.Until(m.retryAt), "retrying"
	switch failure {
	case tooLarge:
		delay, next = untilTouched, "waiting for a change"
	case refused:
		delay = refusedRetry
	default:
	}
	if m.failure != failure {
		m.failure = failure
		log.Info("Cannot write the status; "+next, "cause", err.Error())
	}
	return delay
}

// put sends no spec, which the status subresource ignores, and asks for none back.
func (p *pass) put(ctx context.Context, status kpt.ResourceGroupStatus) (resourceVersion string, err error) {
	update := struct {
		kpt.ResourceGroup
		// An empty status is sent too: kpt's CRD requires observedGeneration.
		Status kpt.ResourceGroupStatus `json:"status"`
	}{ResourceGroup: kpt.ResourceGroup{ObjectMeta: p.object.ObjectMeta}, Status: status}
	update.SetGroupVersionKind(kpt.GroupVersion.WithKind(kpt.Kind))
	body, err := json.Marshal(&update)
	if err != nil {
		return "", err
	}

	ctx, cancel := context.WithTimeout(ctx, writeTimeout)
	defer cancel()
	result := p.Client.Put().AbsPath(groupstore.Target(p.key.Namespace).Path(), p.key.Name, "status").
		Param("fieldManager", "rollcall").Param("fieldValidation", "Ignore").
		SetHeader("Content-Type", "application/json").SetHeader("Accept", kube.AcceptMetadata).
		MaxRetries(0).Body(body).Do(ctx)
	if err := result.Error(); err != nil {
		return "", err
	}
	answer, _ := result.Raw() // Its error is the one above.
	var header reflector.Header
	err = json.Unmarshal(answer, &header)
	return header.GetResourceVersion(), err
}
