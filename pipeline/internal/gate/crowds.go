package gate

import (
	"fmt"
	"slices"

	"github.com/voxkiln/voxkiln/internal/base/figures"
	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/pipeline/internal/parts"
)

// A crowd is a parts.Crowd, with some of its shells as units.
type crowd struct {
	parts.Crowd
	members []*unit
}

// sampleCrowd returns a surface's crowd, or nil.
func sampleCrowd(own *surface) *crowd {
	const members, samples = 48, 24
	c := &crowd{Crowd: own.Crowd(own.Positions, own.Indices)}
	if len(c.Shells) == 0 {
		return nil
	}
	count := min(members, len(c.Shells))
	for i := range count {
		if member := own.shellUnit(c.Shells[i*len(c.Shells)/count], samples); member != nil {
			c.members = append(c.members, member)
		}
	}
	return c
}

// crowdFaces returns the faces that all the crowds which must show need.
func (t *trial) crowdFaces() (faces int) {
	for _, in := range t.nodes {
		for _, p := range t.parts[in.Mesh] {
			for _, c := range p.crowds {
				if slices.ContainsFunc(c.members, t.shows) {
					faces += c.Faces * t.copies[in.Node]
				}
			}
		}
	}
	return faces
}

func (t *trial) shows(u *unit) bool { return u.Breadth() >= t.smallest }

// judgeCrowd counts the pieces that are gone or out of shape. Their loss is damage only if the model has the faces to keep them.
func (t *trial) judgeCrowd(p *part, c *crowd, theirs *counterpart, paired bool) {
	const mostShare, slack = 0.05, 1.5
	v, damaged := t.verdict, 0
	for _, u := range c.members {
		if !t.shows(u) {
			continue
		}
		gap, stray := t.compare(p, u, theirs, paired)
		if gap > slack*v.limits.partGap || stray > slack*v.limits.partStray {
			damaged++
		}
	}
	if float64(damaged) <= mostShare*float64(len(c.members)) {
		return
	}
	what := fmt.Sprintf("about %d%% of the %s repeated pieces of %s",
		100*damaged/len(c.members), figures.Count(len(c.Shells)), parts.Name(p.first.Name, p.material))
	affordable := t.crowded <= parts.CrowdFaces(t.standard.Faces)
	// A tree is its leaves, so it is worth more faces. A ship is not its rivets.
	all := t.scene.Faces()
	worthMore := 2*t.crowded > all && all <= t.standard.Stretch
	switch {
	case v.limits.mayLoseParts:
		v.Findings.Add(fault.PartLost, "%s are gone or out of shape", what)
	case affordable:
		v.losePart(what)
		v.Weak = append(v.Weak, Weakness{Place: c.members[0].place, Crowd: true})
	case worthMore:
		v.losePart(what)
		v.WantsFaces = true
	default:
		v.Findings.Add(fault.PiecesThinned, "%s are gone or out of shape, as all such pieces together need %s faces",
			what, figures.Count(t.crowded))
	}
}
