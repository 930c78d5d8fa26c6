// Package gitea runs a real Gitea, offline, with one user and that user's token.
package gitea

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"rollcall.dev/rollcall/e2e/framework/process"
)

// Owner is the user, who owns every repository.
const Owner = "acme"

const (
	startTimeout = 2 * time.Minute
	settings     = `RUN_MODE = prod
WORK_PATH = %[1]s
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[server]
HTTP_ADDR = %[2]s
HTTP_PORT = %[3]s
ROOT_URL = http://%[2]s:%[3]s/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
[log]
LEVEL = warn
`
)

// Server is a running Gitea.
type Server struct {
	URL, Token string

	process *process.Process
}

// Status is a commit status as Gitea stores it.
type Status struct {
	State       string `json:"status"`
	Context     string `json:"context"`
	Description string `json:"description"`
}

// Start runs a program on a host:port, with its data in a directory. The caller must call Stop.
// Git is taken from beside the program, or else from the machine.
func Start(ctx context.Context, program, address, dir string) (*Server, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	config := filepath.Join(dir, "app.ini")
	if err := os.WriteFile(config, fmt.Appendf(nil, settings, dir, host, port), 0o600); err != nil {
		return nil, err
	}
	env := append(process.Environ(dir), "USER="+Owner, "PATH="+filepath.Dir(program)+":"+os.Getenv("PATH")+":/usr/bin:/bin")
	var output []byte
	for _, args := range [][]string{
		{"migrate"},
		{"admin", "user", "create", "--username=" + Owner, "--email=acme@example.com", "--random-password", "--must-change-password=false",
			"--access-token", "--access-token-scopes=write:repository,write:user"},
	} {
		cmd := exec.CommandContext(ctx, program, append([]string{"--config=" + config}, args...)...)
		cmd.Env = env
		if output, err = cmd.CombinedOutput(); err != nil {
			return nil, fmt.Errorf("gitea %s: %w\n%s", args[0], err, output)
		}
	}
	s := &Server{URL: "http://" + address, Token: string(regexp.MustCompile(`[0-9a-f]{40}`).Find(output))}
	if s.process, err = process.Start(program, []string{"--config=" + config, "web"}, env); err != nil {
		return nil, err
	}
	err = wait.PollUntilContextTimeout(ctx, 100*time.Millisecond, startTimeout, true, func(ctx context.Context) (bool, error) {
		return s.process.Exited() || s.call(ctx, http.MethodGet, "/version", "", &struct{}{}) == nil, nil
	})
	if err != nil || s.process.Exited() {
		s.Stop()
		return nil, fmt.Errorf("gitea did not start. Its log ends:\n%s", process.Tail(s.process.Log(), 20))
	}
	return s, nil
}

// Stop ends the server.
func (s *Server) Stop() { s.process.Kill() }

// NewRepository creates a private repository, and returns it as owner/name.
func (s *Server) NewRepository(ctx context.Context, name string) (string, error) {
	return Owner + "/" + name, s.call(ctx, http.MethodPost, "/user/repos", fmt.Sprintf(`{"name": %q, "private": true, "auto_init": true}`, name), &struct{}{})
}

// Commit adds a commit, and returns its hash.
func (s *Server) Commit(ctx context.Context, repository string) (string, error) {
	var created struct{ Commit struct{ SHA string } }
	err := s.call(ctx, http.MethodPost, "/repos/"+repository+"/contents/"+rand.Text(), `{"content": ""}`, &created)
	return created.Commit.SHA, err
}

// Statuses returns those of a commit, oldest first.
func (s *Server) Statuses(ctx context.Context, repository, hash string) ([]Status, error) {
	var statuses []Status
	err := s.call(ctx, http.MethodGet, "/repos/"+repository+"/statuses/"+hash+"?sort=highestindex", "", &statuses)
	return statuses, err
}

func (s *Server) call(ctx context.Context, method, path, body string, result any) error {
	request, err := http.NewRequestWithContext(ctx, method, s.URL+"/api/v1"+path, bytes.NewBufferString(body))
	if err != nil {
		return err
	}
	request.Header = http.Header{"Authorization": {"token " + s.Token}, "Content-Type": {"application/json"}}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode >= http.StatusMultipleChoices {
		return fmt.Errorf("%s %s: %s: %s", method, path, response.Status, content)
	}
	return json.Unmarshal(content, result)
}
