// Package testheap lets a test bound the memory that some code allocates.
package testheap

import (
	"runtime/metrics"
	"testing"
)

// Within runs work, and fails the test if the process allocates more than most bytes meanwhile.
func Within(t testing.TB, most int, work func()) {
	t.Helper()
	before := allocated()
	work()
	if used := allocated() - before; used > uint64(most) {
		t.Fatalf("%d bytes were allocated, where %d should do", used, most)
	}
}

func allocated() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}
