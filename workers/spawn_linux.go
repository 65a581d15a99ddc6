package workers

import (
	"syscall"
)

// childAttributes keep a terminal's Ctrl-C from the child, and have the kernel
// kill it with its worker, even if it is too stuck to see its input close.
func childAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}

// lowerPriority makes every thread of a child give way to other processes. It is no more than a courtesy.
func lowerPriority(pid int) { _ = syscall.Setpriority(syscall.PRIO_PGRP, pid, 15) }
