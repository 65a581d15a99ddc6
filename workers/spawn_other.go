//go:build !linux

package workers

import (
	"syscall"
)

// childAttributes adds nothing: the child exits when its input closes.
func childAttributes() *syscall.SysProcAttr { return nil }

func lowerPriority(int) {}
