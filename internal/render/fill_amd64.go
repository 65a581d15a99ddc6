package render

import "golang.org/x/sys/cpu"

// fill draws the batch. Its indices must be in range.
func (b *batch) fill() {
	if !cpu.X86.HasAVX2 || b.side < 4 { // The rows of a block would overlap.
		b.fillPortably(nil)
		return
	}
	// Assembly cannot be preempted, so each call is kept short.
	const most = 1 << 10
	for part, rest := *b, b.indices; len(rest) >= 3; part.first += most {
		n := min(3*most, len(rest))
		part.indices, rest = rest[:n], rest[n:]
		fillVectors(&part)
	}
}

//go:noescape
func fillVectors(b *batch)
