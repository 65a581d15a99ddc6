package layers

import "slices"

// grazeShare is the most of two layers' pairs that may be against the order of the rest, and still be taken for a slip.
const grazeShare = 0.25

// A tally counts the verdicts on one layer's faces against another's, by side, and holds the widest gap on each.
type tally struct {
	before, behind, crossing int
	gaps                     span
}

// meant returns the gap that the artist meant, if the exceptions to it are few and shallow, and otherwise 0.
func (t tally) meant() float32 {
	enough := (1 - grazeShare) * float32(t.before+t.behind+t.crossing)
	switch {
	case float32(t.before) > enough && -t.gaps.least < clearanceShare:
		return min(t.gaps.most, clearanceShare)
	case float32(t.behind) > enough && t.gaps.most < clearanceShare:
		return max(t.gaps.least, -clearanceShare)
	}
	return 0
}

// overruleGrazes gives one order to two layers that only graze each other, as where a flat face of a decal dips into a ball.
func (m *memory) overruleGrazes(pairs []*pair) {
	layersOf := func(p *pair) [2]uint32 { return [2]uint32{m.faces[p.own].layer, m.faces[p.other].layer} }
	tallies := map[[2]uint32]tally{}
	for _, p := range pairs {
		t := tallies[layersOf(p)]
		switch {
		case p.crossing():
			t.crossing++
		case p.sourceGap > 0:
			t.before++
		case p.sourceGap < 0:
			t.behind++
		}
		t.gaps = t.gaps.with(p.sourceGap, p.crossed.least, p.crossed.most)
		tallies[layersOf(p)] = t
	}
	for _, p := range pairs {
		both := layersOf(p)
		meant := tallies[both].meant()
		if both[0] != both[1] && meant != 0 && (p.crossing() || p.sourceGap*meant < 0) {
			p.verdict = verdict{sourceGap: meant, strayed: p.strayed}
		}
	}
}

// forgetGrazes drops the samples at which a layer is barely over one that it mostly lies under.
// steps holds the area that a sample of each source stands for.
func (o *Order) forgetGrazes(steps []float64) {
	type shell struct{ surface, number int }
	over := func(upper, lower *meeting) [2]shell {
		return [2]shell{{upper.surface, upper.shell}, {lower.surface, lower.shell}}
	}
	covered := map[[2]shell]float64{}
	for _, s := range o.samples {
		for _, m := range s.others {
			if o.under(&m, &s.own) {
				covered[over(&s.own, &m)] += steps[s.own.surface]
			}
		}
	}
	clearance := o.reach * clearanceShare / closeShare
	o.samples = slices.DeleteFunc(o.samples, func(s sample) bool {
		return slices.ContainsFunc(s.others, func(m meeting) bool {
			along, against := covered[over(&s.own, &m)], covered[over(&m, &s.own)]
			return o.under(&m, &s.own) && s.own.height-m.height < clearance && along < grazeShare*(along+against)
		})
	})
}
