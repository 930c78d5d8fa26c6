package notify

import (
	"crypto/x509"
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"rollcall.dev/rollcall/e2e/framework/loopback"
	rollcall "rollcall.dev/rollcall/pkg/apis/rollcall/v1alpha1"
)

func TestWebhookBody(t *testing.T) {
	receiver := serve(t, accept)
	wantReason(t, senderOf(t, webhookTo(receiver.URL)).Send(t.Context(), shop, eventOf(rollcall.NotifyFailed, "main@sha1:"+hash)), "", false)
	want := `{"text":"` + "`shop/web` at `9fceb02`: Failed: `Deployment web: ImagePullBackOff: no such image`" + `","id":"id-1","namespace":"shop","name":"web",` +
		`"outcome":"Failed","revision":"main@sha1:` + hash + `","object":{"kind":"Deployment","name":"web"},"reason":"ImagePullBackOff",` +
		`"message":"no such image","started":"2026-01-02T03:04:05Z","time":"2026-01-02T03:04:43Z"}`
	got := receiver.got()[0]
	if string(got.body) != want || got.header.Get("Content-Type") != "application/json" || got.header.Get("Webhook-Signature") != "" {
		t.Errorf("got %v\n%s\nwant\n%s", got.header, got.body, want)
	}
}

func TestSignatureFollowsStandardWebhooks(t *testing.T) {
	spec := webhookTo(serve(t, accept).URL)
	spec.Webhook.SigningKeySecretRef = key("key")
	// The example that the specification's libraries are tested with.
	hook := senderOf(t, spec, "key", "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw").receiver.(*webhook)
	decoded, _ := hook.signingKey(t.Context(), *key("key"))
	if got := sign(decoded, "msg_p5jXN8AQM9LWM0D4loKWxJek", "1614265330", []byte(`{"test": 2432232314}`)); got != "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=" {
		t.Errorf("got %s", got)
	}

	receiver := serve(t, accept)
	spec.Webhook.URL = receiver.URL
	event := eventOf(rollcall.NotifySucceeded, "")
	wantReason(t, senderOf(t, spec).Send(t.Context(), shop, event), ReasonSecretUnusable, false)
	wantReason(t, senderOf(t, spec, "key", "whsec_!").Send(t.Context(), shop, event), ReasonSecretUnusable, false)
	wantReason(t, senderOf(t, spec, "key", "plain").Send(t.Context(), shop, event), "", false)
	got := receiver.got()
	if want := sign([]byte("plain"), "id-1", got[0].header.Get("Webhook-Timestamp"), got[0].body); len(got) != 1 || got[0].header.Get("Webhook-Signature") != want {
		t.Errorf("want one request signed %s, got %v", want, got)
	}
}

func TestClusterTextIsNoMarkupOrMention(t *testing.T) {
	const hostile = "` <!channel> <@U123> @everyone *b* [x](https://example.com) &lt;\n# title\u202e 💥"
	event := eventOf(rollcall.NotifyFailed, hostile)
	event.Cause = rollcall.Cause{Object: rollcall.ObjectName{Kind: hostile, Name: hostile}, Reason: hostile, Message: strings.Repeat(hostile, 100)}
	text := event.chatText()
	spans := strings.Split(text, "`")
	if len(spans) != 7 || spans[0]+spans[2]+spans[4]+spans[6] != " at : Failed: " || len(text) > 3000 {
		t.Errorf("want all text from the cluster bounded and in three code spans, got %q", text)
	}
	for _, text := range []string{text, event.description(gitLabDescriptionLength)} {
		for _, live := range []string{"<", ">", "@everyone", "@U", "://", "\n", "\u202e"} {
			if strings.Contains(text, live) {
				t.Errorf("%q is in %q", live, text)
			}
		}
	}
}

func TestNoErrorShowsASecretAddress(t *testing.T) {
	const path = "/services/T0/B0/hush"
	elsewhere := serve(t, accept)
	answering := func(status int, location string) string {
		return serve(t, func(w http.ResponseWriter, r received) {
			w.Header().Set("Location", location)
			reply(w, status, "cannot "+r.line)
		}).URL
	}
	closed, err := loopback.Address()
	if err != nil {
		t.Fatal(err)
	}
	for server, reason := range map[string]string{
		"http://" + closed: ReasonUnreachable,
		strings.Replace(elsewhere.URL, "http:", "https:", 1): ReasonUnreachable,
		startTLS(t).URL:               ReasonUnreachable,
		"http://127.0.0.1:port":       ReasonSecretUnusable,
		"":                            ReasonSecretUnusable,
		answering(301, elsewhere.URL): ReasonRedirected,
		answering(307, elsewhere.URL): ReasonRedirected,
		answering(307, ":"+path):      ReasonReceiverFailed,
		answering(400, ""):            ReasonRejected,
		answering(401, ""):            ReasonUnauthorized,
		answering(404, ""):            ReasonDenied,
		answering(429, ""):            ReasonRateLimited,
		answering(503, ""):            ReasonReceiverFailed,
		serve(t, func(http.ResponseWriter, received) { panic(http.ErrAbortHandler) }).URL: ReasonReceiverFailed,
	} {
		sender := senderOf(t, rollcall.NotifierSpec{Webhook: &rollcall.WebhookReceiver{URLSecretRef: key("url")}}, "url", server+path)
		failure := sender.Send(t.Context(), shop, eventOf(rollcall.NotifyFailed, hash))
		if wantReason(t, failure, reason, false); failure != nil && (strings.Contains(failure.Message, "hush") || strings.Contains(failure.Message, "127.0.0.1")) {
			t.Errorf("the address shows in %q", failure.Message)
		}
	}
	if len(elsewhere.got()) > 0 {
		t.Error("a redirect was followed")
	}
}

func startTLS(t *testing.T) *httptest.Server {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	return server
}

func TestAuthorities(t *testing.T) {
	server := startTLS(t)
	spec := webhookTo(server.URL)
	spec.CABundle = string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
	wantReason(t, senderOf(t, spec).Send(t.Context(), shop, eventOf(rollcall.NotifyFailed, hash)), "", false)
	spec.CABundle = "nothing"
	if _, err := NewSender(spec, nil); err == nil {
		t.Error("a bundle without a certificate was accepted")
	}
	if builtInAuthorities().Equal(x509.NewCertPool()) {
		t.Error("no authority is built in")
	}
}

func TestRateLimits(t *testing.T) {
	// The receiver's clock is far from ours.
	theirs := time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)
	reset := strconv.FormatInt(theirs.Add(10*time.Minute).Unix(), 10)
	for name, c := range map[string]struct {
		status  int
		header  []string
		message string
		reason  string
		wait    time.Duration
	}{
		"none":                    {200, nil, "", "", usualPace},
		"seconds":                 {429, []string{"Retry-After", "30"}, "", ReasonRateLimited, 30 * time.Second},
		"a date":                  {503, []string{"Retry-After", theirs.Add(2 * time.Minute).Format(http.TimeFormat)}, "", ReasonReceiverFailed, 2 * time.Minute},
		"no end named":            {429, nil, "", ReasonRateLimited, time.Minute},
		"absurd":                  {429, []string{"Retry-After", "99999999"}, "", ReasonRateLimited, time.Hour},
		"GitHub's primary":        {403, []string{"X-RateLimit-Remaining", "0", "X-RateLimit-Reset", reset}, "", ReasonRateLimited, 10 * time.Minute},
		"GitHub's secondary":      {403, nil, "You have exceeded a secondary rate limit.", ReasonRateLimited, time.Minute},
		"GitHub's last request":   {201, []string{"X-RateLimit-Remaining", "0", "X-RateLimit-Reset", reset}, "", "", 10 * time.Minute},
		"GitHub lacks permission": {403, []string{"X-RateLimit-Remaining", "7", "X-RateLimit-Reset", reset}, "", ReasonDenied, usualPace},
		"GitLab":                  {429, []string{"RateLimit-Remaining", "0", "RateLimit-Reset", reset}, "", ReasonRateLimited, 10 * time.Minute},
	} {
		t.Run(name, func(t *testing.T) {
			sender := senderOf(t, webhookTo(serve(t, func(w http.ResponseWriter, _ received) {
				w.Header().Set("Date", theirs.Format(http.TimeFormat))
				for i := 0; i < len(c.header); i += 2 {
					w.Header().Set(c.header[i], c.header[i+1])
				}
				reply(w, c.status, c.message)
			}).URL))
			before := time.Now()
			wantReason(t, sender.Send(t.Context(), shop, eventOf(rollcall.NotifyFailed, hash)), c.reason, false)
			if answered := sender.NotBefore().Add(-c.wait); answered.Before(before) || answered.After(time.Now()) {
				t.Errorf("want a wait of %s, got %s", c.wait, sender.NotBefore().Sub(before))
			}
		})
	}
}

func TestSelection(t *testing.T) {
	healed := eventOf(rollcall.NotifyRecovered, hash)
	healed.EndsFailure = true
	failed, outage := eventOf(rollcall.NotifyFailed, hash), eventOf(rollcall.NotifyOutage, hash)
	team := func(name string) *metav1.LabelSelector {
		return &metav1.LabelSelector{MatchLabels: map[string]string{"team": name}}
	}
	only := func(outcomes ...rollcall.NotifiedOutcome) rollcall.NotifierSpec {
		return rollcall.NotifierSpec{Outcomes: outcomes}
	}
	for name, c := range map[string]struct {
		spec            rollcall.NotifierSpec
		event           Event
		webhook, commit bool
	}{
		"all":                {rollcall.NotifierSpec{}, failed, true, true},
		"both match":         {rollcall.NotifierSpec{Namespaces: []string{"shop"}, Selector: team("shop")}, failed, true, true},
		"another namespace":  {rollcall.NotifierSpec{Namespaces: []string{"bank"}, Selector: team("shop")}, failed, false, false},
		"another label":      {rollcall.NotifierSpec{Namespaces: []string{"shop"}, Selector: team("bank")}, failed, false, false},
		"another outcome":    {only(rollcall.NotifySucceeded), failed, false, false},
		"no commit":          {only(), eventOf(rollcall.NotifyFailed, "1.2.3"), true, false},
		"an outage":          {only(), outage, true, false},
		"an outage, if told": {only(rollcall.NotifyOutage), outage, true, true},
		"a recovery":         {only(), eventOf(rollcall.NotifyRecovered, hash), true, false},
		"a failure heals":    {only(rollcall.NotifyFailed, rollcall.NotifySucceeded), healed, false, true},
	} {
		hook, commits := c.spec, c.spec
		hook.Webhook, commits.CommitStatus = webhookTo("http://127.0.0.1").Webhook, commitsTo(rollcall.Gitea, "http://127.0.0.1").CommitStatus
		if webhook, commit := senderOf(t, hook).Wants(shop, c.event), senderOf(t, commits).Wants(shop, c.event); webhook != c.webhook || commit != c.commit {
			t.Errorf("%s: a webhook wants it: %t, a commit: %t", name, webhook, commit)
		}
	}
}
