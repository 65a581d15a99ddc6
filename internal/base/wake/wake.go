// Package wake tells a goroutine that there may be work, without waiting for it.
package wake

// A Signal holds at most one call that is yet to be received.
type Signal chan struct{}

// New returns a signal that has had no call.
func New() Signal { return make(Signal, 1) }

// Send does nothing if the last call is yet to be received.
func (s Signal) Send() {
	select {
	case s <- struct{}{}:
	default:
	}
}
