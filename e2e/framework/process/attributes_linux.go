package process

import "syscall"

// childAttributes keeps Ctrl-C from the child, so that the parent stops its
// children in order. Should the parent die first, the kernel kills them.
func childAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}
