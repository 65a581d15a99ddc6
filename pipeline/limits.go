package pipeline

import limits "github.com/voxkiln/voxkiln/internal/recipe"

// Limits refuse an input before memory is spent on it. A zero field takes its default.
type Limits = limits.Limits

// DefaultLimits returns the limits that apply unless others are given.
func DefaultLimits() Limits { return limits.DefaultLimits() }
