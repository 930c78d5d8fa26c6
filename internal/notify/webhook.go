package notify

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
	rollcall "rollcall.dev/rollcall/pkg/apis/rollcall/v1alpha1"
)

// encodedKeyPrefix marks a key of the Standard Webhooks specification, which is base64.
const encodedKeyPrefix = "whsec_"

type webhook struct {
	spec    rollcall.WebhookReceiver
	secrets Secrets
	client  *client
}

// payload has no key that a chat server would obey, such as channel, username or type.
type payload struct {
	Text      string                   `json:"text"`
	ID        string                   `json:"id"`
	Namespace string                   `json:"namespace"`
	Name      string                   `json:"name"`
	Outcome   rollcall.NotifiedOutcome `json:"outcome"`
	Revision  string                   `json:"revision,omitempty"`
	Object    rollcall.ObjectName      `json:"object,omitzero"`
	Reason    string                   `json:"reason,omitempty"`
	Message   string                   `json:"message,omitempty"`
	Images    []rollcall.ImageChange   `json:"images,omitempty"`
	Started   time.Time                `json:"started"`
	Time      time.Time                `json:"time"`
}

func (w *webhook) takes(*kpt.ResourceGroup, Event) bool { return true }

func (w *webhook) check(ctx context.Context) *Error {
	_, _, failure := w.credentials(ctx)
	return failure
}

// send never quotes an answer: many servers repeat the path that was asked for.
func (w *webhook) send(ctx context.Context, _ *kpt.ResourceGroup, event Event) *Error {
	address, key, failure := w.credentials(ctx)
	if failure != nil {
		return failure
	}
	body, _ := json.Marshal(payload{
		Text: event.chatText(), ID: event.ID, Namespace: event.Group.Namespace, Name: event.Group.Name, Outcome: event.Outcome,
		Revision: event.Revision, Object: event.Cause.Object, Reason: event.Cause.Reason, Message: event.Cause.Message,
		Images: event.Images, Started: event.Started.UTC(), Time: event.Time.UTC(),
	})
	timestamp := strconv.FormatInt(time.Now().Unix(), 10)
	post := request{method: http.MethodPost, url: address.String(), body: body, pace: usualPace, header: http.Header{
		"Webhook-Id": {event.ID}, "Webhook-Timestamp": {timestamp},
	}}
	if key != nil {
		post.header.Set("Webhook-Signature", sign(key, event.ID, timestamp, body))
	}
	if strings.HasSuffix(address.Hostname(), ".slack.com") {
		post.pace = strictPace
	}
	got, failure := w.client.do(ctx, post)
	if failure != nil {
		return failure
	}
	return got.failure()
}

// credentials returns a nil key if requests are not to be signed.
func (w *webhook) credentials(ctx context.Context) (address *url.URL, key []byte, failure *Error) {
	text, where := w.spec.URL, "url"
	if ref := w.spec.URLSecretRef; ref != nil {
		where = describe(*ref)
		if text, failure = readSecret(ctx, w.secrets, *ref); failure != nil {
			return nil, nil, failure
		}
	}
	address, err := url.Parse(text)
	if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil, nil, &Error{Reason: ReasonSecretUnusable, Message: where + " is not an http or https address"}
	}
	if ref := w.spec.SigningKeySecretRef; ref != nil {
		key, failure = w.signingKey(ctx, *ref)
	}
	return address, key, failure
}

func (w *webhook) signingKey(ctx context.Context, ref rollcall.SecretKeyRef) ([]byte, *Error) {
	text, failure := readSecret(ctx, w.secrets, ref)
	encoded, isEncoded := strings.CutPrefix(text, encodedKeyPrefix)
	if !isEncoded {
		return []byte(text), failure
	}
	key, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil || len(key) == 0 {
		return nil, &Error{Reason: ReasonSecretUnusable, Message: describe(ref) + " has no base64 after " + encodedKeyPrefix}
	}
	return key, nil
}

// sign follows the Standard Webhooks specification.
func sign(key []byte, id, timestamp string, body []byte) string {
	mac := hmac.New(sha256.New, key)
	_, _ = fmt.Fprintf(mac, "%s.%s.%s", id, timestamp, body)
	return "v1," + base64.StdEncoding.EncodeToString(mac.Sum(nil))
}

func describe(ref rollcall.SecretKeyRef) string {
	return fmt.Sprintf("the key %s of Secret %s", ref.Key, ref.Name)
}
