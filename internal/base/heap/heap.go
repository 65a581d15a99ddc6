// Package heap readies a process's memory for a bake.
package heap

import "sync"

var ready sync.Once

// UseHugePages asks for them for the heap's next bytes, as many kinds of Linux give them only on request.
// A bake then has about a sixth of the page faults. Only the first call does anything.
func UseHugePages() { ready.Do(useHugePages) }
