// Package heap readies a process's memory for a bake.
package heap

import "sync"

// Most is as much of a heap as is worth readying.
const Most = 256 << 20

var ready sync.Once

// UseHugePages asks for them for the heap's next bytes, as many kinds of Linux give them only on request.
// A bake then has a tenth of the page faults. Only the first call does anything.
func UseHugePages(bytes int64) { ready.Do(func() { useHugePages(min(bytes, Most)) }) }
