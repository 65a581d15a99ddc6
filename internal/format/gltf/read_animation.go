package gltf

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"unsafe"

	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/scene"
)

func (r *reader) readClips(s *scene.Scene) error {
	for i := range r.doc.Animations {
		def := &r.doc.Animations[i]
		clip := &scene.Clip{Label: def.scene()}
		driven := map[property]bool{}
		for k := range def.Channels {
			channels, err := r.channels(def, &def.Channels[k])
			if err != nil {
				return fault.Within(err, "animation %d: channel %d", i, k)
			}
			for _, c := range channels {
				key := property{c.Node, c.Material, c.Camera, c.Light, c.Path}
				if driven[key] {
					r.findings.Add(fault.IdleChannelDropped, "clip %q drives %s twice; the first channel was kept", def.Name, c.Target())
					continue
				}
				driven[key] = true
				clip.Channels = append(clip.Channels, &c)
			}
		}
		r.repairClip(clip)
		s.Clips = append(s.Clips, clip)
	}
	return nil
}

type property struct {
	node     *scene.Node
	material *scene.Material
	camera   *scene.Camera
	light    *scene.Light
	path     scene.Path
}

// target returns what a channel drives, and reports one that drives nothing that is kept.
func (r *reader) target(clip *animationDef, def *targetDef) target {
	var pointer pointerDef
	_ = json.Unmarshal(def.Extensions[extPointer], &pointer) // Most channels have none.
	var t target
	what := fmt.Sprintf("%.120q", pointer.Pointer)
	switch n := r.nodes[valueOr(def.Node, -1)]; {
	case pointer.Pointer != "":
		t = r.resolve(pointer.Pointer)
	case n != nil && (&scene.Channel{Node: n, Path: scene.Path(def.Path)}).Core():
		t = nodeTarget(n, scene.Path(def.Path))
	case len(def.Extensions) > 0 && def.Extensions[extPointer] == nil && (n != nil || def.Node == nil):
		t.lost = true
		what = fmt.Sprintf("a property by the extension %.80q", slices.Min(slices.Collect(maps.Keys(def.Extensions))))
	}
	switch {
	case len(t.channels) > 0:
	case t.lost:
		r.findings.Add(fault.ChannelDropped,
			"clip %q animates %s, which voxkiln cannot carry; animate a node, a material, a camera or a light instead", clip.Name, what)
	case pointer.Pointer != "":
		r.findings.Add(fault.IdleChannelDropped, "clip %q animates %s, which changes nothing in a scene; it was left out", clip.Name, what)
	default:
		r.findings.Add(fault.IdleChannelDropped, "clip %q has channels that move nothing in a scene; they were left out", clip.Name)
	}
	return t
}

// channels returns none for a channel that is left out, and several for one that drives a shared mesh.
func (r *reader) channels(clip *animationDef, def *channelDef) ([]scene.Channel, error) {
	t := r.target(clip, &def.Target)
	if len(t.channels) == 0 {
		return nil, nil
	}
	sampler, err := pick(clip.Samplers, def.Sampler, "sampler")
	if err != nil {
		return nil, err
	}
	keys, err := r.keyframes(sampler, t)
	if keys == nil {
		return nil, err
	}
	output := &r.doc.Accessors[sampler.Output]
	for i := range t.channels {
		c := &t.channels[i]
		c.Extras = def.Extras
		c.Sampler = new(*keys)
		if t.width == anyWidth {
			c.Scalars = output.Type == "SCALAR"
			c.Integers = output.ComponentType != typeFloat32 && !output.Normalized
		}
		r.restate(c)
	}
	each := 4*int64(len(keys.Times)+len(keys.Values)) + int64(unsafe.Sizeof(*keys)) // A repair copies them.
	return t.channels, r.charge(each * int64(len(t.channels)))
}

// keyframes returns nil for a sampler that has none.
func (r *reader) keyframes(sampler *keyframesDef, t target) (keys *scene.Keyframes, err error) {
	keys = &scene.Keyframes{
		Label:         scene.Label{Extras: sampler.Extras},
		Interpolation: scene.Interpolation(max(0, slices.Index(interpolations, sampler.Interpolation))),
	}
	keys.Times, err = r.finiteFloats(sampler.Input, "SCALAR", mostElements)
	if err != nil || len(keys.Times) == 0 {
		return nil, err
	}
	output, err := r.accessor(sampler.Output)
	if err != nil {
		return nil, err
	}
	perKey := 1
	if keys.Interpolation == scene.CubicSpline {
		perKey = 3
	}
	kind := widthTypes[t.width]
	width := t.width
	switch {
	case t.channels[0].Path == scene.PathWeights:
		kind = "SCALAR"
	case width == anyWidth && output.Type == "SCALAR":
		kind = output.Type
		width = max(1, int(output.Count)/perKey/len(keys.Times))
	case width == anyWidth:
		kind = output.Type
		width = typeWidths[kind]
	}
	keys.Values, err = r.finiteFloats(sampler.Output, kind, mostElements)
	if err != nil {
		return nil, err
	}
	if len(keys.Values) != perKey*width*len(keys.Times) {
		return nil, malformed("it has %d numbers for %d keyframes of %d", len(keys.Values), len(keys.Times), perKey*width)
	}
	return keys, nil
}

// restate gives a channel's values the form that its property has once it has been read.
func (r *reader) restate(c *scene.Channel) {
	switch excess := r.excessGlow[c.Material]; {
	case excess > 0 && c.Path == "emissiveFactor":
		c.Sampler = c.Sampler.Scaled(1 / excess)
	case excess > 0 && c.Path.Extension() == extStrength:
		c.Sampler = c.Sampler.Scaled(excess)
	case c.Path == scene.PathVisible:
		shown := make([]float32, len(c.Sampler.Times))
		for i := range shown {
			if c.Sampler.Key(i)[0] != 0 {
				shown[i] = 1
			}
		}
		c.Sampler.Values = shown
		c.Sampler.Interpolation = scene.Step
	}
}
