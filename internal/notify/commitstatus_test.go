package notify

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	giteaserver "rollcall.dev/rollcall/e2e/framework/gitea"
	"rollcall.dev/rollcall/e2e/framework/loopback"
	"rollcall.dev/rollcall/e2e/tools"
	rollcall "rollcall.dev/rollcall/pkg/apis/rollcall/v1alpha1"
)

const absentHash = "4f2a9c1d0ae598e95dc970b74767f19372d61af8"

// forge is a Git server with the repository acme/shop and one commit.
type forge struct {
	url, token, hash string
	// statuses returns "state name: description" for each that the commit has had.
	statuses func() []string
}

func storedIn(stored *[]string, m *mock) func() []string {
	return func() []string {
		m.mu.Lock()
		defer m.mu.Unlock()
		return slices.Clone(*stored)
	}
}

// mockGitHub refuses what GitHub does: a short hash, and a description that is long or has characters of four bytes.
func mockGitHub(t *testing.T) forge {
	var stored []string
	m := serve(t, func(w http.ResponseWriter, r received) {
		ref, isRead := strings.CutPrefix(r.line, "GET /api/v3/repos/acme/shop/commits/")
		sha, isWrite := strings.CutPrefix(r.line, "POST /api/v3/repos/acme/shop/statuses/")
		description := r.field("description")
		switch {
		case r.header.Get("Authorization") != "Bearer "+token:
			reply(w, http.StatusUnauthorized, "Bad credentials")
		case !isRead && !isWrite:
			reply(w, http.StatusNotFound, "Not Found")
		case isRead && strings.HasPrefix(hash, ref) && r.header.Get("Accept") == "application/vnd.github.sha":
			fmt.Fprint(w, hash)
		case isRead || len(sha) == len(hash) && sha != hash:
			reply(w, http.StatusUnprocessableEntity, "No commit found for SHA: "+sha)
		case sha != hash, utf8.RuneCountInString(description) > 140, strings.ContainsFunc(description, func(r rune) bool { return r > 0xFFFF }),
			!slices.Contains([]string{"error", "failure", "pending", "success"}, r.field("state")):
			reply(w, http.StatusUnprocessableEntity, "Validation Failed")
		default:
			stored = append(stored, r.field("state")+" "+r.field("context")+": "+description)
			accept(w, r)
		}
	})
	return forge{m.URL, token, hash, storedIn(&stored, m)}
}

// mockGitLab refuses what GitLab does: pending after pending, and a long description.
func mockGitLab(t *testing.T) forge {
	var stored []string
	m := serve(t, func(w http.ResponseWriter, r received) {
		ref, isRead := strings.CutPrefix(r.line, "GET /api/v4/projects/acme%2Fshop/repository/commits/")
		sha, isWrite := strings.CutPrefix(r.line, "POST /api/v4/projects/acme%2Fshop/statuses/")
		switch {
		case r.header.Get("Authorization") != "Bearer "+token:
			reply(w, http.StatusUnauthorized, "401 Unauthorized")
		case !isRead && !isWrite:
			reply(w, http.StatusNotFound, "404 Project Not Found")
		case isRead && strings.HasPrefix(hash, ref):
			fmt.Fprintf(w, `{"id": %q}`, hash)
		case isRead || sha != hash:
			reply(w, http.StatusNotFound, "404 Commit Not Found")
		case r.field("state") == "pending" && len(stored) > 0 && strings.HasPrefix(stored[len(stored)-1], "pending"):
			reply(w, http.StatusBadRequest, `Cannot transition status via :enqueue from :pending (Reason(s): Status cannot transition via "enqueue")`)
		case utf8.RuneCountInString(r.field("description")) > 255, !slices.Contains([]string{"pending", "running", "success", "failed", "canceled"}, r.field("state")):
			reply(w, http.StatusBadRequest, "invalid")
		default:
			stored = append(stored, r.field("state")+" "+r.field("name")+": "+r.field("description"))
			accept(w, r)
		}
	})
	return forge{m.URL, token, hash, storedIn(&stored, m)}
}

func realGitea(t *testing.T) forge {
	must := func(value string, err error) string {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
	server, err := giteaserver.Start(t.Context(), must(tools.Gitea.Path()), must(loopback.Address()), t.TempDir())
	must("", err)
	t.Cleanup(server.Stop)
	repository := must(server.NewRepository(t.Context(), "shop"))
	commit := must(server.Commit(t.Context(), repository))
	return forge{server.URL, server.Token, commit, func() (lines []string) {
		statuses, err := server.Statuses(t.Context(), repository, commit)
		must("", err)
		for _, status := range statuses {
			lines = append(lines, status.State+" "+status.Context+": "+status.Description)
		}
		return lines
	}}
}

func TestCommitStatuses(t *testing.T) {
	for provider, c := range map[rollcall.GitProvider]struct {
		start                            func(*testing.T) forge
		failed, superseded               string
		pendingRepeats, descriptionLimit int
	}{
		rollcall.GitHub: {mockGitHub, "failure", "error", 2, 140},
		rollcall.Gitea:  {realGitea, "failure", "error", 2, 255},
		rollcall.GitLab: {mockGitLab, "failed", "canceled", 1, 255},
	} {
		t.Run(string(provider), func(t *testing.T) {
			server := c.start(t)
			spec := commitsTo(provider, server.url+"/", "acme/*")
			sender := senderOf(t, spec, "token", server.token)
			long := eventOf(rollcall.NotifyFailed, server.hash)
			long.Cause = rollcall.Cause{Message: strings.Repeat("é💥", 200)}
			for _, event := range []Event{
				eventOf(rollcall.NotifyInProgress, server.hash),
				eventOf(rollcall.NotifyInProgress, server.hash),
				eventOf(rollcall.NotifyFailed, server.hash[:7]),
				eventOf(rollcall.NotifySucceeded, "main@sha1:"+server.hash),
				eventOf(rollcall.NotifySuperseded, absentHash+",1.2.0,"+server.hash),
				long,
				// A build number, and the digest of an artifact.
				eventOf(rollcall.NotifyFailed, "20260102"),
				eventOf(rollcall.NotifyFailed, strings.Repeat("ab", 32)),
			} {
				wantReason(t, sender.Send(t.Context(), shop, event), "", false)
			}

			failed := eventOf(rollcall.NotifyFailed, server.hash)
			wantReason(t, sender.Send(t.Context(), shop, eventOf(rollcall.NotifyFailed, absentHash)), ReasonCommitNotFound, true)
			wantReason(t, sender.Send(t.Context(), shop, eventOf(rollcall.NotifyFailed, absentHash[:7])), ReasonCommitNotFound, true)
			wantReason(t, sender.Send(t.Context(), naming("acme/absent"), failed), ReasonDenied, false)
			failure := senderOf(t, spec, "token", absentHash).Send(t.Context(), shop, failed)
			if wantReason(t, failure, ReasonUnauthorized, false); failure != nil && strings.Contains(failure.Message, absentHash) {
				t.Errorf("the token shows in %q", failure.Message)
			}

			want := append(slices.Repeat([]string{"pending prod/shop/web: Rolling out"}, c.pendingRepeats),
				c.failed+" prod/shop/web: Failed: Deployment web: ImagePullBackOff: no such image",
				"success prod/shop/web: Ready after 38s",
				c.superseded+" prod/shop/web: Superseded before it was ready",
				c.failed+" prod/shop/web: "+string([]rune("Failed: " + strings.Repeat("é?", 200))[:c.descriptionLimit-1])+"…")
			if diff := cmp.Diff(want, server.statuses()); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestOnlyAllowedRepositoriesAreWrittenTo(t *testing.T) {
	server := serve(t, accept)
	sender := senderOf(t, commitsTo(rollcall.GitHub, server.URL, "acme/team-*", "other/*/*"), "token", token)
	for _, c := range []struct{ annotation, recorded, want string }{
		{"", "", "acme/shop"},
		{"Acme/Team-A", "https://git.example.com/acme/team-b", "Acme/Team-A"},
		{"", "https://git.example.com/acme/team-b.git", "acme/team-b"},
		{"", "ssh://git@git.example.com:22/acme/team-b/", "acme/team-b"},
		{"", "git@git.example.com:acme/team-b.git", "acme/team-b"},
		{"", "https://git.example.com/acme/vault", "acme/shop"},
		{"", "https://git.example.com/acme/team-a/../vault", "acme/shop"},
		{"acme/vault", "", ""},
		{"acme/team-a/../vault", "", ""},
		{"acme/team-a%2F..%2Fvault", "", ""},
		{"acme/team-a?x=", "", ""},
		{"acme/team-*", "", ""},
		{"other/a/issues", "", ""},
		{"other/../..", "", ""},
		{server.URL + "/acme/team-a", "", ""},
	} {
		event, before, start := eventOf(rollcall.NotifyFailed, hash), len(server.got()), time.Now()
		event.Repository = c.recorded
		failure := sender.Send(t.Context(), naming(c.annotation), event)
		got := server.got()[before:]
		if c.want == "" && (len(got) > 0 || failure == nil || failure.Reason != ReasonRepositoryNotAllowed) ||
			c.want != "" && (len(got) != 1 || got[0].line != "POST /api/v3/repos/"+c.want+"/statuses/"+hash) {
			t.Errorf("%+v: got %v and the requests %v", c, failure, got)
		}
		if c.want != "" && sender.NotBefore().Before(start.Add(time.Second)) {
			t.Error("GitHub gets less than a second between writes")
		}
	}
}

func TestWhereTheAPIIs(t *testing.T) {
	for _, c := range []struct {
		provider     rollcall.GitProvider
		server, want string
	}{
		{rollcall.GitHub, "https://api.github.com", "https://api.github.com"},
		{rollcall.GitHub, "https://api.acme.ghe.com", "https://api.acme.ghe.com"},
		{rollcall.GitHub, "https://git.example.com", "https://git.example.com/api/v3"},
		{rollcall.GitHub, "https://git.example.com/api/v3", "https://git.example.com/api/v3"},
		{rollcall.Gitea, "https://example.com/git", "https://example.com/git/api/v1"},
		{rollcall.GitLab, "https://git.example.com/api/v4", "https://git.example.com/api/v4"},
	} {
		server, _ := url.Parse(c.server)
		if got := providers[c.provider].root(server); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestOddAnswersOfAGitServer(t *testing.T) {
	send := func(revision string, handle func(http.ResponseWriter, received)) *Error {
		return senderOf(t, commitsTo(rollcall.GitHub, serve(t, handle).URL), "token", token).Send(t.Context(), shop, eventOf(rollcall.NotifyFailed, revision))
	}
	page := func(text string) func(http.ResponseWriter, received) {
		return func(w http.ResponseWriter, _ received) { fmt.Fprint(w, text) }
	}
	wantReason(t, send(hash, page("<html>Sign in")), ReasonReceiverFailed, false)
	wantReason(t, send(hash[:7], page("<html>Sign in")), ReasonReceiverFailed, false)
	// A branch that is named like the hash.
	wantReason(t, send(hash[:7], page(absentHash)), ReasonCommitNotFound, true)
	wantReason(t, send(hash, func(w http.ResponseWriter, _ received) { reply(w, 422, "Validation Failed") }), ReasonRejected, true)
	failure := send(hash, func(w http.ResponseWriter, r received) { reply(w, 403, r.header.Get("Authorization")+" may not") })
	if want := "the receiver answered 403 Forbidden: Bearer [token] may not"; failure == nil || failure.Message != want {
		t.Errorf("got %v, want %q", failure, want)
	}
}

func TestLongGroupNamesStayApart(t *testing.T) {
	statuses := senderOf(t, commitsTo(rollcall.GitLab, "http://127.0.0.1")).receiver.(*commitStatuses)
	a, b := eventOf(rollcall.NotifyFailed, hash), eventOf(rollcall.NotifyFailed, hash)
	a.Group.Name, b.Group.Name = strings.Repeat("x", 252)+"a", strings.Repeat("x", 252)+"b"
	if first, second := statuses.nameOf(a), statuses.nameOf(b); first == second || len(first) > maxNameLength {
		t.Errorf("got %s and %s", first, second)
	}
}
