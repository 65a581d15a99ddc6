package layers

import (
	"slices"

	"github.com/voxkiln/voxkiln/internal/base/parallel"
	"github.com/voxkiln/voxkiln/internal/geom/bvh"
	"github.com/voxkiln/voxkiln/mesh"
)

// A line searches at most lineLimit nodes of a pile's tree, and meets at most mostMeetings faces.
const lineLimit, mostMeetings = 128, 24

// A pile is some surfaces as one, to pass lines through.
type pile struct {
	Surface
	surfaces []Surface
	// first holds the number of each surface's first face, and then the total.
	first  []uint32
	shells []shells
	tree   *bvh.Tree
}

// shells are those of one surface.
type shells struct {
	of    []uint32 // by vertex
	count int
	// matches, if set, give the source shell of each.
	matches []match
}

// A meeting is where a sample's line passes through a surface.
type meeting struct {
	// shell is one of the source's, or unmatched.
	surface, shell int
	// height is along the line, and cosine between that and the surface's normal.
	height, cosine float32
}

func newPile(surfaces []Surface, known *bvh.Tree) *pile {
	p := &pile{surfaces: surfaces, first: []uint32{0}, shells: make([]shells, len(surfaces)), tree: known}
	for i, s := range surfaces {
		if i == 0 { // Clipped, they are copied only if more follows.
			p.Surface = Surface{slices.Clip(s.Positions), slices.Clip(s.Indices)}
		} else {
			p.add(s)
		}
		p.first = append(p.first, uint32(p.faces()))
	}
	if known == nil || !known.Holds(p.Positions, p.Indices) {
		p.tree = bvh.New(p.Positions, p.Indices)
	}
	parallel.Each(len(surfaces), func(i int) {
		p.shells[i].of, p.shells[i].count = mesh.Shells(&mesh.Mesh{Positions: surfaces[i].Positions, Indices: surfaces[i].Indices})
	})
	return p
}

func (p *pile) add(s Surface) {
	p.Indices = slices.Grow(p.Indices, len(s.Indices))
	for _, v := range s.Indices {
		p.Indices = append(p.Indices, v+uint32(len(p.Positions)))
	}
	p.Positions = append(p.Positions, s.Positions...)
}

func (p *pile) portraits(surface int) []portrait {
	return portray(p.surfaces[surface], p.shells[surface].of, p.shells[surface].count, [2]*mesh.Attribute{})
}

// rename makes a surface's meetings name the shells of its source.
func (p *pile) rename(surface int, source []portrait) {
	p.shells[surface].matches = matchShells(p.portraits(surface), source)
}

// meeting returns where a sample's line passes through the plane of a face.
func (p *pile) meeting(face uint32, s *sample) meeting {
	after, _ := slices.BinarySearch(p.first, face+1)
	surface := after - 1
	shells := &p.shells[surface]
	shell := int(shells.of[p.surfaces[surface].Indices[3*int(face-p.first[surface])]])
	if shells.matches != nil {
		m := shells.matches[shell]
		shell = m.shell
		if m.doubtful {
			shell = unmatched
		}
	}
	return meeting{surface, shell, float32(p.height(face, s.at, s.normal)), p.cross(face).Unit().Dot(s.normal)}
}

// meetings returns what a sample's line passes through within a reach. near is scratch space, which it hands back.
func (p *pile) meetings(s *sample, reach float32, near []uint32) ([]meeting, []uint32) {
	var all []meeting
	line := bvh.Line{Origin: s.at, Direction: s.normal, Behind: reach, Ahead: reach}
	near = p.tree.Along(near[:0], line, lineLimit)
	for _, face := range near {
		line.Direction = s.normal.Scale(sign(p.cross(face).Dot(s.normal)))
		if _, hit := p.tree.CrossFace(line, face); hit && len(all) < mostMeetings {
			all = append(all, p.meeting(face, s))
		}
	}
	return all, near
}

// nearest returns the nearest of some meetings that could be with the same layer as m, or nil.
func (m *meeting) nearest(all []meeting) (best *meeting) {
	for i := range all {
		other := &all[i]
		sameShell := other.shell == m.shell || other.shell == unmatched || m.shell == unmatched
		if other.surface != m.surface || !sameShell || other.cosine*m.cosine <= 0 {
			continue
		}
		if best == nil || abs(other.height-m.height) < abs(best.height-m.height) {
			best = other
		}
	}
	return best
}
