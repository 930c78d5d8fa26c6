package controlplane

import (
	"context"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"strconv"

	"rollcall.dev/rollcall/e2e/tools"
)

// Backup is a copy of etcd's data. It lasts until Remove, or until the control plane stops.
type Backup struct{ dir string }

// Remove frees the backup's space.
func (b Backup) Remove() error { return os.RemoveAll(b.dir) }

func (c *ControlPlane) etcdDir() string { return filepath.Join(c.dir, "etcd") }

func (c *ControlPlane) startEtcd(ctx context.Context) error {
	etcd, err := c.spawn(tools.Etcd,
		"--data-dir="+c.etcdDir(),
		"--listen-client-urls="+c.etcdURL,
		"--advertise-client-urls="+c.etcdURL,
		"--listen-peer-urls=http://127.0.0.1:0",
		"--unsafe-no-fsync="+strconv.FormatBool(!c.fsync),
		"--log-level=warn")
	if err != nil {
		return err
	}
	c.mu.Lock()
	c.etcd = etcd
	c.mu.Unlock()
	return awaitHealthy(ctx, etcd, http.DefaultClient, c.etcdURL+"/health")
}

// BackUpEtcd copies etcd's data as a disk snapshot would. Requests wait meanwhile, and no connection breaks.
func (c *ControlPlane) BackUpEtcd() (Backup, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.etcd == nil {
		return Backup{}, errors.New("a shared control plane cannot be backed up")
	}
	dir, err := os.MkdirTemp(c.dir, "backup-")
	if err != nil {
		return Backup{}, err
	}
	resume, err := c.etcd.Pause()
	if err != nil {
		return Backup{}, err
	}
	defer resume()
	return Backup{dir: dir}, os.CopyFS(dir, os.DirFS(c.etcdDir()))
}

// RestoreEtcd stops both servers, puts a backup in place, and returns once the API
// server is ready again. Resource versions go back, and are then used a second time.
func (c *ControlPlane) RestoreEtcd(ctx context.Context, backup Backup) error {
	c.StopAPIServer()
	c.mu.Lock()
	c.etcd.Kill()
	c.mu.Unlock()
	if err := os.RemoveAll(c.etcdDir()); err != nil {
		return err
	}
	if err := os.CopyFS(c.etcdDir(), os.DirFS(backup.dir)); err != nil {
		return err
	}
	if err := c.startEtcd(ctx); err != nil {
		return err
	}
	return c.StartAPIServer(ctx)
}
