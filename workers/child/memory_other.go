//go:build !linux

package child

import (
	"fmt"
	"os"
	"runtime/metrics"
	"time"
)

// capMemory ends this process once it is seen to hold more than that many bytes.
func capMemory(bytes int64) error {
	go func() {
		samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
		for range time.Tick(20 * time.Millisecond) {
			metrics.Read(samples)
			if samples[0].Value.Uint64()-samples[1].Value.Uint64() > uint64(bytes) {
				fmt.Fprintln(os.Stderr, "fatal error: out of memory")
				os.Exit(2)
			}
		}
	}()
	return nil
}
