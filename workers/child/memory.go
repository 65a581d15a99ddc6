package child

import (
	"os"
	"runtime/debug"
)

// A memoryLimit holds this process to a number of bytes.
type memoryLimit struct {
	// soft is the collector's limit as the process found it.
	soft int64
	cap  memoryCap
}

func newMemoryLimit() *memoryLimit { return &memoryLimit{debug.SetMemoryLimit(-1), newMemoryCap()} }

func (l *memoryLimit) set(bytes int64) error {
	// The collector works hardest just under the cap, so that only a real need breaks it.
	debug.SetMemoryLimit(min(l.soft, bytes/10*7))
	return l.cap(bytes)
}

// useSpareMemory collects less often than a command does, if the job's share of the memory is far more than it needs. No other job
// can use that. It saves about 3% of a bake's processor time. Any less often, fresh pages cost more than the collections saved.
func useSpareMemory(estimate, allowed int64) {
	const ample, percent = 3, 100
	if allowed/ample >= estimate && os.Getenv("GOGC") == "" {
		debug.SetGCPercent(percent)
	}
}

// A memoryCap ends this process once it holds more than some bytes.
type memoryCap func(bytes int64) error
