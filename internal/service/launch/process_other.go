//go:build !linux

package launch

import "syscall"

// tiedToParent leaves a child in this process's group, where Ctrl-C reaches it.
func tiedToParent() *syscall.SysProcAttr { return nil }
