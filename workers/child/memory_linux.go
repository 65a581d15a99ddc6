package child

import (
	"fmt"
	"os"
	"syscall"
)

// capMemory has the kernel refuse this process more than that many further bytes.
// A limit on the address space would not do, as Go reserves far more than it uses.
func capMemory(bytes int64) error {
	var unused, pages uint64
	if text, err := os.ReadFile("/proc/self/statm"); err == nil {
		_, _ = fmt.Sscan(string(text), &unused, &unused, &unused, &unused, &unused, &pages)
	}
	var limit syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_DATA, &limit); err != nil {
		return err
	}
	limit.Cur = min(limit.Cur, pages*uint64(os.Getpagesize())+uint64(bytes))
	limit.Max = limit.Cur
	return syscall.Setrlimit(syscall.RLIMIT_DATA, &limit)
}
