// Package loopback gives local servers their addresses and certificates.
package loopback

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
)

// The range lies below the ports that kernels hand to outgoing connections.
const firstPort, portCount = 20000, 10000

// Address reserves a free 127.0.0.1:port until this process ends. No other
// caller in any process gets it, so a server can stop and return on it, and
// until one listens it is an address that surely refuses.
func Address() (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(cache, "rollcall", "ports")
	if err := os.MkdirAll(dir, 0o750); err != nil {
		return "", err
	}
	var last error
	for range 100 {
		port := strconv.Itoa(firstPort + rand.IntN(portCount))
		address := net.JoinHostPort("127.0.0.1", port)
		if last = reserve(filepath.Join(dir, port), address); last == nil {
			return address, nil
		}
	}
	return "", fmt.Errorf("no free port on loopback: %w", last)
}

// reserve leaves the descriptor open on success, since it holds the lock.
func reserve(lockFile, address string) error {
	fd, err := syscall.Open(lockFile, syscall.O_CREAT|syscall.O_RDWR|syscall.O_CLOEXEC, 0o600)
	if err != nil {
		return err
	}
	if err = syscall.Flock(fd, syscall.LOCK_EX|syscall.LOCK_NB); err == nil {
		err = checkFree(address)
	}
	if err != nil {
		return errors.Join(err, syscall.Close(fd))
	}
	return nil
}

func checkFree(address string) error {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	return listener.Close()
}
