package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

// isolate sets up the new namespaces. It runs as their pid 1.
func isolate() error {
	unix.Umask(0o022)
	// Private cuts the ties to the machine's mounts. The kubelet then needs them shared among its own.
	for _, propagation := range []uintptr{unix.MS_PRIVATE, unix.MS_SHARED} {
		if err := mount("", "/", "", unix.MS_REC|propagation); err != nil {
			return err
		}
	}
	if err := mount("proc", "/proc", "proc", unix.MS_NOSUID|unix.MS_NODEV|unix.MS_NOEXEC); err != nil {
		return err
	}
	if err := protectCgroups(); err != nil {
		return err
	}
	for _, dir := range []string{"/run", "/var/lib", "/var/log"} {
		if err := mount("tmpfs", dir, "tmpfs", 0); err != nil {
			return err
		}
	}
	return errors.Join(
		os.Mkdir(Home, 0o755),
		cover("/etc/hosts", "127.0.0.1 localhost "+Hostname+"\n"),
		cover("/etc/resolv.conf", "nameserver 127.0.0.1\n"),
		unix.Sethostname([]byte(Hostname)),
	)
}

func protectCgroups() error {
	mounts, err := os.ReadFile("/proc/self/mounts")
	if err != nil {
		return err
	}
	for line := range strings.Lines(string(mounts)) {
		fields := strings.Fields(line)
		if dir, kind := fields[1], fields[2]; kind == "cgroup" || kind == "cgroup2" {
			if err := unix.MountSetattr(unix.AT_FDCWD, dir, 0, &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY}); err != nil {
				return fmt.Errorf("making %s read-only, which needs Linux 5.12: %w", dir, err)
			}
		}
	}
	return nil
}

// cover hides a file of the machine behind one with that text. A link into /run is hidden already.
func cover(path, text string) error {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	ours := filepath.Join(Home, filepath.Base(path))
	if err := os.WriteFile(ours, []byte(text), 0o644); err != nil {
		return err
	}
	return mount(ours, path, "", unix.MS_BIND)
}

func mount(source, target, kind string, flags uintptr) error {
	if err := unix.Mount(source, target, kind, flags, ""); err != nil {
		return fmt.Errorf("mounting %s in the sandbox: %w", target, err)
	}
	return nil
}
