package launch

import "syscall"

// tiedToParent makes a child die with this process. Its own process group keeps
// a terminal's Ctrl-C from it, so that the parent decides the order of stopping.
func tiedToParent() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL, Setpgid: true}
}
