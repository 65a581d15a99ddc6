package atlas

import "math"

const (
	// edgeMargin keeps charts inside the outermost texels' centres. Samplers clamp, so no gutter is needed there.
	edgeMargin = 0.5
	// maxStretch is how much taller the layout may be made to fill the image.
	maxStretch = 1.06
	// A round finds contacts, and then moves each body roundSweeps times. Long outlines get fewer rounds,
	// so that rounds times nodes stays near nodeRounds.
	roundSweeps, minRounds, maxRounds, nodeRounds = 3, 3, 14, 12_000
	// The barrier's reach and repulsion fall from round to round. They are in mean gaps, but lastReach is a share of the side.
	firstReach, lastReach         = 2.5, 1.0 / 128
	firstRepulsion, lastRepulsion = 2.0, 0.02
	// Beyond enoughUse of the image, wider gutters do more for the mipmaps than more texels do for the full map.
	// So each sweep changes the repulsion by restraintGain mean gaps, times the excess.
	enoughUse, restraintGain = 0.76, 20
)

// A body is a chart that is being inflated.
type body struct {
	// first and end delimit its outline's nodes.
	first, end int
	// moved takes it from where it was packed to where it is.
	moved affine
	// area is in texels, as it was packed.
	area float64
	// contacts are those that it is part of, and travel is how far it may yet move before they are out of date.
	contacts []contact
	travel   float64
}

// A node is a point of an outline, and the edge that starts there.
type node struct {
	at         vec2
	next, body int32
	// length is its edge's, and share half that of its two edges, as they were packed.
	length, share float64
}

// An inflater grows packed charts into the space that is left between them.
type inflater struct {
	side, gutter float64
	bodies       []body
	nodes        []node
	// reach is how far beyond the gutter charts repel one another, in texels, and repulsion how strongly.
	reach, repulsion float64
	// limits, loads and buckets are scratch space.
	limits  []limit
	loads   []load
	buckets buckets
}

// newInflater takes the maps that put the charts in the image, in texels.
func newInflater(charts []*chart, maps []affine, side, gutter float64) *inflater {
	in := &inflater{side: side, gutter: gutter, bodies: make([]body, len(charts))}
	var nodeOf []int32
	for i, ch := range charts {
		first := len(in.nodes)
		nodeOf = zeroed(nodeOf, len(ch.places))
		for k, edge := range ch.outline {
			nodeOf[edge[0]] = int32(first + k)
		}
		for _, edge := range ch.outline {
			from, to := maps[i].apply(ch.places[edge[0]]), maps[i].apply(ch.places[edge[1]])
			length := to.sub(from).length()
			in.nodes = append(in.nodes, node{at: from, next: nodeOf[edge[1]], body: int32(i), length: length, share: length / 2})
		}
		var area float64
		origin := in.nodes[first].at
		for _, n := range in.nodes[first:] {
			area += n.at.sub(origin).cross(in.nodes[n.next].at.sub(origin)) / 2
			in.nodes[n.next].share += n.length / 2
		}
		in.bodies[i] = body{
			first: first,
			end:   len(in.nodes),
			moved: similarity(vec2{1, 0}, vec2{}),
			area:  area,
		}
	}
	return in
}

// stretch makes the whole layout taller by a factor, or as much of it as leaves texels nearly square.
// That shares spare rows out at once, which inflation would pass on only from one neighbour to the next.
func (in *inflater) stretch(factor float64) {
	factor = min(factor, maxStretch)
	for i := range in.nodes {
		in.nodes[i].at.y *= factor
	}
	for i := range in.bodies {
		in.bodies[i].moved.y.y = factor
	}
}

// inflate lets each body in turn slide, turn, grow and shear a little, under a pressure within it and a barrier
// around its neighbours. Bodies that were a gutter apart stay so, and each moves as a whole, which folds nothing.
func (in *inflater) inflate() {
	gap := in.meanGap()
	rounds := min(max(nodeRounds/len(in.nodes), minRounds), maxRounds)
	first := firstReach * gap
	last := min(first, lastReach*in.side)
	var restraint float64
	for round := range rounds {
		// A wide, strong barrier first spreads the free space evenly. A narrow, weak one then lets the bodies take it.
		done := float64(round) / float64(rounds-1)
		in.reach = first * math.Pow(last/first, done)
		repulsion := gap * firstRepulsion * math.Pow(lastRepulsion/firstRepulsion, done)
		if !in.findContacts(in.reach) {
			return
		}
		for range roundSweeps {
			restraint = max(0, restraint+restraintGain*gap*(in.used()-enoughUse))
			in.repulsion = repulsion + restraint
			for i := range in.bodies {
				in.move(&in.bodies[i])
			}
		}
	}
}

// used returns the share of the image that the bodies cover.
func (in *inflater) used() float64 {
	var area float64
	for i := range in.bodies {
		area += in.bodies[i].area * in.bodies[i].moved.determinant()
	}
	return area / (in.side * in.side)
}

// meanGap returns the width of the free space, beyond the gutters, if it were spread along all the outlines.
func (in *inflater) meanGap() float64 {
	free := in.side * in.side * (1 - in.used())
	perimeter := 4 * in.side
	for i := range in.nodes {
		perimeter += in.nodes[i].length
	}
	return max(free/perimeter-in.gutter/2, 0.5)
}
