package layers

import "slices"

const (
	// A push looks over all the bounds up to maxPasses times, and after each sweeps those in play.
	maxPasses, sweeps = 10, 4
	// yieldingPasses come first, in which a bound takes back what others have made needless.
	yieldingPasses = 3
	// A push ends early if a pass leaves over leastProgress of both the worst lack and the bounds in play.
	leastProgress = 0.9
	// A pair is abandoned if a push leaves it out of order by over hopelessShare of how far it has strayed.
	hopelessShare = 0.1
)

// separate pushes some pairs into order. Bounds that conflict drag their points about to
// no purpose, so if there are any it abandons their pairs and starts again.
func (s *stack) separate(pairs []*pair) {
	before := slices.Clone(s.Positions)
	for _, p := range pairs {
		s.slacken(p)
	}
	runs := s.bounds(s.involved(pairs))
	if !s.push(runs) && s.abandon(runs) {
		copy(s.Positions, before)
		s.push(runs)
	}
	s.measure(before)
}

// involved returns, in their memory, the pairs that are too close, and those that a push of these may reach.
func (s *stack) involved(pairs []*pair) []*pair {
	// steps counts down from the points of the pairs that are too close.
	steps := make([]uint8, len(s.Positions))
	nearest := func(p *pair) uint8 {
		a, b := s.pointsOf(p.own), s.pointsOf(p.other)
		return max(steps[a[0]], steps[a[1]], steps[a[2]], steps[b[0]], steps[b[1]], steps[b[2]])
	}
	mark := func(p *pair, step uint8) {
		for _, face := range [2]uint32{p.own, p.other} {
			for _, point := range s.pointsOf(face) {
				steps[point] = max(steps[point], step)
			}
		}
	}
	for _, p := range pairs {
		if s.tooClose(p) {
			mark(p, 2)
		}
	}
	for _, p := range pairs {
		if nearest(p) == 2 && p.tightest() < s.need(p)+p.strayed/4 {
			mark(p, 1)
		}
	}
	return slices.DeleteFunc(pairs, func(p *pair) bool { return nearest(p) == 0 || p.tightest() > s.need(p)+2*leashShare*p.strayed })
}

// abandon takes the bounds of hopeless pairs out of the runs, and reports whether there were any. If so, it clears the forces.
func (s *stack) abandon(runs [][]bound) (found bool) {
	for _, run := range runs {
		for i := range run {
			if b := &run[i]; s.gap(b) < -hopelessShare*b.pair.strayed-clearanceShare {
				b.pair.abandoned = true
				found = true
			}
		}
	}
	for r := 0; found && r < len(runs); r++ {
		runs[r] = slices.DeleteFunc(runs[r], func(b bound) bool { return b.pair.abandoned })
		for i := range runs[r] {
			runs[r][i].force = 0
		}
	}
	return found
}

// push moves the points until the bounds hold, and reports whether they do. The first passes
// seek the least squared movement (Hildreth, 1957), and the rest only push, which settles sooner.
func (s *stack) push(runs [][]bound) (settled bool) {
	var active []*bound
	var lastWorst float32
	var lastActive int
	for pass := range maxPasses {
		yielding := pass < yieldingPasses
		active = active[:0]
		var worst float32
		settled = true
		for _, run := range runs {
			for i := range run {
				b := &run[i]
				lack := b.need - s.gap(b)
				settled = settled && lack <= b.need/4+roundingShare
				worst = max(worst, lack)
				if lack > 0 || yielding && b.force > 0 {
					active = append(active, b)
				}
			}
		}
		if settled {
			return true
		}
		if pass > yieldingPasses && worst > leastProgress*lastWorst && len(active) > int(leastProgress*float32(lastActive)) {
			break
		}
		lastWorst, lastActive = worst, len(active)
		for range sweeps {
			for _, b := range active {
				s.relax(b, yielding)
			}
		}
	}
	return false
}

// relax makes one bound hold, as far as the leashes of its points allow.
func (s *stack) relax(b *bound, yielding bool) {
	step := (b.need - s.gap(b)) * b.stiffness
	if step <= 0 && (!yielding || b.force == 0) {
		return
	}
	step = max(step, -b.force)
	b.force += step
	for k, p := range &b.points {
		share := step * b.weights[k] * s.mobility[p]
		if share == 0 {
			continue
		}
		to := s.Positions[p].Add(b.axis.Scale(share))
		if move := to.Sub(s.start[p]); move.Dot(move) > s.leash[p]*s.leash[p] {
			to = s.start[p].Add(move.Unit().Scale(s.leash[p]))
		}
		s.Positions[p] = to
	}
}
