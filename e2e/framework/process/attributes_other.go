//go:build !linux

package process

import "syscall"

// childAttributes leaves the child in our process group. With no parent-death
// signal, Ctrl-C reaching it is the only net.
func childAttributes() *syscall.SysProcAttr { return nil }
