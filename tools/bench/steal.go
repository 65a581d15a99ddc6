package main

import (
	"os"
	"strconv"
	"strings"
)

// ticks are the time that the cores have been busy, and the time that they were
// ready to be while a virtual machine's host ran something else.
type ticks struct{ busy, stolen float64 }

// readTicks returns zeros on any system but Linux.
func readTicks() ticks {
	text, _ := os.ReadFile("/proc/stat")
	return parseTicks(string(text))
}

func parseTicks(stat string) (t ticks) {
	const user, nice, system, steal = 1, 2, 3, 8
	line, _, _ := strings.Cut(stat, "\n")
	for i, field := range strings.Fields(line) {
		n, _ := strconv.ParseFloat(field, 64) // The first is a name.
		switch i {
		case user, nice, system:
			t.busy += n
		case steal:
			t.stolen = n
		}
	}
	return t
}

// stolenSince returns the share of the time wanted that the host withheld. It slows threads that wait for each other most.
func (t ticks) stolenSince(start ticks) float64 {
	stolen := t.stolen - start.stolen
	return stolen / max(1, stolen+t.busy-start.busy)
}
