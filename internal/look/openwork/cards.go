package openwork

import (
	"cmp"
	"context"
	"image"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/voxkiln/voxkiln/internal/base/parallel"
	"github.com/voxkiln/voxkiln/mesh"
)

// CardFaces is those of one card: a rectangle with two sides, each of which has a look of its own.
const CardFaces = 4

const (
	// A card is tried as a square of trialSide x trialSide points, trialSpacing apart, in trialViews of the views.
	trialSide, trialSpacing, trialViews = 24, 3.5, 32
	// trialsPerCard are made at random, and the best is then shifted and tilted some times.
	trialsPerCard, tilts = 20, 160
	// areaPrice is the cost, in each view, of a pixel's area of card, for its texels and its overdraw.
	areaPrice = 0.001
	// leastWorth is the cost that a card must save in each view.
	leastWorth = 0.5
)

// A card is a rectangle of points: at corner, and from there along two steps at right angles.
type card struct {
	corner, across, down mesh.Vec3
	width, height        int
	// alphas are by row.
	alphas []float32
}

func (c *card) point(x, y float32) mesh.Vec3 {
	return c.corner.Add(c.across.Scale(x)).Add(c.down.Scale(y))
}
func (c *card) normal() mesh.Vec3 { return c.across.Cross(c.down).Unit() }

func (c *card) middle() mesh.Vec3 { return c.point(float32(c.width-1)/2, float32(c.height-1)/2) }

// square returns a card to try.
func square(middle, normal, along mesh.Vec3) card {
	down := normal.Cross(along).Unit().Scale(trialSpacing)
	c := card{across: down.Cross(normal.Unit()), down: down, width: trialSide, height: trialSide}
	c.corner = middle.Sub(c.middle())
	return c
}

// A trial is a card, with the part of it that is worth having and the cost that this saves in each view.
type trial struct {
	card
	best  card
	worth float32
}

// A dealer places cards.
type dealer struct {
	*Study
	near   *vicinity
	random *rand.Rand
}

func (s *Study) newDealer(ctx context.Context, m *mesh.Mesh) (*dealer, error) {
	d := &dealer{Study: s, random: rand.New(rand.NewPCG(1, 2)), near: s.vicinity()}
	s.picture(ctx, s.model(s.inPixels(m.Positions), m.Indices))
	return d, ctx.Err()
}

// Deal places up to most cards where they best restore what a mesh lacks, one after another, as a billboard cloud's
// planes are chosen (Décoret et al., 2003). It stops when another is not worth having.
func (s *Study) Deal(ctx context.Context, m *mesh.Mesh, most int) error {
	d, err := s.newDealer(ctx, m)
	if err != nil {
		return err
	}
	trials := d.firstTrials(trialsPerCard * most)
	for len(s.cards) < most && len(trials) > 0 && ctx.Err() == nil {
		best := d.improve(d.leader(trials))
		if best.worth < leastWorth {
			break
		}
		if c := d.cut(best.best); c != nil {
			s.cards = append(s.cards, c)
		} else {
			trials = trials[1:]
			most--
		}
	}
	s.pictureCards(ctx)
	return ctx.Err()
}

// firstTrials are at points of the source that the mesh misses, best first.
func (d *dealer) firstTrials(count int) (trials []trial) {
	const drawsPerTrial = 1000
	for draws := drawsPerTrial * count; draws > 0 && len(trials) < count; draws-- {
		i, pixel := d.random.IntN(views), d.random.IntN(side*side)
		v := &d.views[i]
		if wanted, shown := v.wanted[pixel], v.shown[pixel]; wanted < shown && cost(shown, wanted) > d.random.Float32() {
			at := v.point(pixel, wanted).Add(v.away)
			trials = append(trials, trial{card: square(at, v.away.Add(d.direction().Scale(0.7)), d.direction())})
		}
	}
	parallel.Each(len(trials), func(i int) { d.weigh(&trials[i]) })
	slices.SortStableFunc(trials, worthiestFirst)
	return trials
}

func worthiestFirst(a, b trial) int { return cmp.Compare(b.worth, a.worth) }

func (d *dealer) direction() mesh.Vec3 {
	return mesh.Vec3{X: float32(d.random.NormFloat64()), Y: float32(d.random.NormFloat64()), Z: float32(d.random.NormFloat64())}.Unit()
}

// leader returns the best of some sorted trials. Other cards only lower their worth, so few need weighing again (Minoux, 1978).
func (d *dealer) leader(trials []trial) trial {
	for range trials {
		d.weigh(&trials[0])
		first := trials[0]
		ahead, _ := slices.BinarySearchFunc(trials[1:], first, worthiestFirst)
		if ahead == 0 {
			break
		}
		copy(trials, trials[1:1+ahead])
		trials[ahead] = first
	}
	return trials[0]
}

// improve climbs from a trial by ever smaller random changes.
func (d *dealer) improve(best trial) trial {
	const together, shift, tilt = 4, 3, 0.3
	for done := 0; done < tilts; done += together {
		size := 1 - float32(done)/tilts
		var rivals [together + 1]trial
		for i := range together {
			normal, middle := best.normal(), best.best.middle()
			rivals[i+1].card = square(
				middle.Add(d.direction().Scale(shift*size)),
				normal.Add(d.direction().Scale(tilt*size)),
				best.across.Unit().Add(d.direction().Scale(2*tilt*size)),
			)
		}
		rivals[0] = best
		parallel.Each(together, func(i int) { d.weigh(&rivals[i+1]) })
		best = slices.MinFunc(rivals[:], worthiestFirst)
	}
	return best
}

// weigh finds a trial's worth, after trimming each row and column from its rim that does not pay for its area.
func (d *dealer) weigh(t *trial) {
	votes := d.vote(&t.card, views/trialViews)
	sum := func(left, top, right, bottom int) (worth float32) {
		for y := top; y < bottom; y++ {
			for _, v := range votes[y*t.width:][left:right] {
				worth += max(v.gain-v.loss, 0) - areaPrice
			}
		}
		return worth
	}
	span := func(count int, line func(int) float32) (from, to int) {
		best, run, start := float32(math.Inf(-1)), float32(0), 0
		for i := range count {
			if run < 0 {
				run, start = 0, i
			}
			run += line(i)
			if run > best {
				best, from, to = run, start, i+1
			}
		}
		return from, to
	}
	left, right := span(t.width, func(x int) float32 { return sum(x, 0, x+1, t.height) })
	top, bottom := span(t.height, func(y int) float32 { return sum(left, y, right, y+1) })
	left, right = span(t.width, func(x int) float32 { return sum(x, top, x+1, bottom) })
	part := func(r image.Rectangle) card {
		return card{corner: t.point(float32(r.Min.X), float32(r.Min.Y)), across: t.across, down: t.down, width: r.Dx(), height: r.Dy()}
	}
	outside := func(r image.Rectangle) float32 {
		c := part(r)
		return c.outside(c.whole(), d.box)
	}
	kept := image.Rect(left, top, right, bottom)
	for !kept.Empty() && outside(kept) > 0 {
		smaller := [4]image.Rectangle{kept, kept, kept, kept}
		smaller[0].Min.X++
		smaller[1].Min.Y++
		smaller[2].Max.X--
		smaller[3].Max.Y--
		kept = slices.MinFunc(smaller[:], func(a, b image.Rectangle) int { return cmp.Compare(outside(a), outside(b)) })
	}
	t.best, t.worth = part(kept), sum(kept.Min.X, kept.Min.Y, kept.Max.X, kept.Max.Y)*trialSpacing*trialSpacing
}

// A vote is the cost that a pixel's area of card would save and add, in the mean view.
type vote struct{ gain, loss float32 }

// vote asks every stride-th view about each point of a card. One that is not near the source gets none.
func (d *dealer) vote(c *card, stride int) []vote {
	type place struct {
		x, y float32
		vote *vote
	}
	votes, places := make([]vote, c.width*c.height), make([]place, 0, c.width*c.height)
	for i := range votes {
		if x, y := float32(i%c.width), float32(i/c.width); d.near.holds(c.point(x, y)) {
			places = append(places, place{x, y, &votes[i]})
		}
	}
	normal := c.normal()
	for i := 0; i < views; i += stride {
		v, shown := &d.views[i], d.views[i].shown
		facing := normal.Dot(v.away)
		weight := max(facing, -facing) * float32(stride) / views
		corner, across, down := v.project(c.corner), v.step(c.across), v.step(c.down)
		for _, p := range places {
			x, y := int(corner.X+p.x*across.X+p.y*down.X), int(corner.Y+p.x*across.Y+p.y*down.Y)
			if uint(x) >= side || uint(y) >= side {
				p.vote.loss += weight
				continue
			}
			pixel, own := y*side+x, depth(depthSteps*(corner.Z+p.x*across.Z+p.y*down.Z))
			if own >= shown[pixel] {
				continue
			}
			if saved := weight * (cost(shown[pixel], v.wanted[pixel]) - cost(own, v.wanted[pixel])); saved > 0 {
				p.vote.gain += saved
			} else {
				p.vote.loss -= saved
			}
		}
	}
	return votes
}

// A vicinity marks the cells of a grid that are at or beside what the views show of the source.
type vicinity [cells * cells * cells]bool

const cellSize = 3
const cells = side / cellSize

func cellOf(p mesh.Vec3) (cell int, inside bool) {
	const half = side / 2
	x, y, z := int((p.X+half)/cellSize), int((p.Y+half)/cellSize), int((p.Z+half)/cellSize)
	return (z*cells+y)*cells + x, min(x, y, z) >= 0 && max(x, y, z) < cells
}

func (v *vicinity) holds(p mesh.Vec3) bool {
	cell, inside := cellOf(p)
	return inside && v[cell]
}

func (s *Study) vicinity() *vicinity {
	near := &vicinity{}
	for i := 0; i < views; i += 2 {
		v := &s.views[i]
		for pixel, d := range v.wanted {
			if d == ground {
				continue
			}
			if cell, inside := cellOf(v.point(pixel, d)); inside {
				near[cell] = true
			}
		}
	}
	for _, step := range []int{1, cells, cells * cells} {
		for cell, marked := range slices.Clone(near[:]) {
			if marked {
				near[max(cell-step, 0)], near[min(cell+step, len(near)-1)] = true, true
			}
		}
	}
	return near
}
