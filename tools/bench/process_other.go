//go:build !unix

package main

import "os"

// peakOf is unknown here, as the system keeps no such figure of a process that has ended.
func peakOf(*os.ProcessState) int64 { return 0 }
