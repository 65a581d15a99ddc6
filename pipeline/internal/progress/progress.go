// Package progress lets a stage say how far it is, without knowing who listens.
package progress

// A Stage is what a running stage reports to. Only the stage's own goroutine may call it.
type Stage struct {
	// Advance hears the share of the stage that is done.
	Advance func(done float64)
	// Time starts a step of the stage, and returns the function that ends it.
	Time func(step string) (end func())
}
