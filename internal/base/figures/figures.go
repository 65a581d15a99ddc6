// Package figures words numbers for people.
package figures

import (
	"fmt"
	"math"
	"strconv"

	"github.com/dustin/go-humanize"
)

// A Number is any count or size.
type Number interface {
	int | int64 | uint32 | float64
}

// Count returns a whole number with commas: "137,799".
func Count[N Number](n N) string { return humanize.Comma(int64(math.Round(float64(n)))) }

// Several counts things whose plural ends in s: "1 face", "6,000 faces".
func Several[N Number](n N, thing string) string {
	if n == 1 {
		return "1 " + thing
	}
	return Count(n) + " " + thing + "s"
}

// Size returns bytes in powers of 1,000, as budgets are given.
func Size[N Number](n N) string {
	switch bytes := float64(n); {
	case bytes < 1e3:
		return fmt.Sprintf("%.0f B", bytes)
	case bytes < 1e6:
		return fmt.Sprintf("%.1f KB", bytes/1e3)
	default:
		return fmt.Sprintf("%.1f MB", bytes/1e6)
	}
}

// Rough writes a number to three significant digits, with no exponent.
func Rough(n float64) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(n, 'g', 3, 64), 64) // It was just written.
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}
