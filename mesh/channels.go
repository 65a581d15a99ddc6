package mesh

import (
	"math"
	"slices"
	"strings"
)

// How much a difference of 1 in an attribute matters, as a distance on a
// surface whose faces have an area of 1. A difference in UVs is first turned
// into the distance that the picture slides.
const (
	normalWeight = 0.25
	facingWeight = 0.08
	colorWeight  = 0.9
	uvWeight     = 0.5
	morphWeight  = 1
	skinWeight   = 0.3
)

// These name the channels that stand for all the morph targets, and for all the joints. No attribute has such a name.
const morphs, joints = "morphs", "joints"

// A channelGroup places one attribute among a wedge's values.
type channelGroup struct {
	name      string
	at, width int
}

// layOut chooses the attributes that enter the error: normals, colours, morphs, skins, then UVs.
func (src *source) layOut() {
	add := func(name string, width int) {
		if width > 0 && !slices.ContainsFunc(src.layout, func(g channelGroup) bool { return g.name == name }) {
			src.layout = append(src.layout, channelGroup{name, src.channels, width})
			src.channels += width
		}
	}
	colors := 0
	for _, p := range src.primitives {
		if p.faceted || p.Attribute(Normal) != nil {
			add(Normal, 3)
		}
		if a := p.Attribute(Color); a != nil {
			colors = max(colors, varyingWidth(a))
		}
	}
	add(Color, colors)
	if slices.ContainsFunc(src.primitives, func(p primitive) bool { return p.find(Position, 1) != nil }) {
		add(morphs, 3)
	}
	if slices.ContainsFunc(src.primitives, func(p primitive) bool { return len(p.Influences()) > 0 }) {
		add(joints, 3)
	}
	src.uvFrom = src.channels
	for _, p := range src.primitives {
		for _, a := range p.Attributes {
			if a.Target == 0 && strings.HasPrefix(a.Name, "TEXCOORD_") {
				add(a.Name, 2)
			}
		}
	}
}

// writesValues reports whether any channel reaches the result. Normals may only guide the reduction.
func (src *source) writesValues() bool {
	lit := slices.ContainsFunc(src.primitives, func(p primitive) bool { return !p.unlit })
	return slices.ContainsFunc(src.layout, func(g channelGroup) bool { return lit || g.name != Normal })
}

// varyingWidth returns how many of a's leading components hold all its variation.
func varyingWidth(a *Attribute) int {
	for k := a.Width - 1; k >= 0; k-- {
		for i := k; i < len(a.Values); i += a.Width {
			if a.Values[i] != a.Values[k] {
				return k + 1
			}
		}
	}
	return 0
}

func (p *primitive) weigh(layout []channelGroup) {
	for _, group := range layout {
		a := p.Attribute(group.name)
		weight := float32(uvWeight)
		switch {
		case group.name == Normal:
			weight = normalWeight
		case group.name == Color:
			weight = colorWeight
		case group.name == morphs:
			a, weight = p.morphSum(), morphWeight
		case group.name == joints:
			a, weight = p.jointSum(), skinWeight
		case a != nil:
			inSpace, inImage := p.areaUnder(&p.toWork), p.areaIn(a)
			// UVs that point into a palette have no area to speak of.
			weight *= float32(max(1e-6, math.Sqrt(inSpace/max(inImage, 0.01))))
		}
		p.weighed = append(p.weighed, a)
		p.weights = append(p.weights, weight)
	}
}
