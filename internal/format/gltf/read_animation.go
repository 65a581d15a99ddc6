package gltf

import (
	"regexp"
	"slices"
	"strconv"

	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/scene"
)

func (r *reader) readClips(s *scene.Scene) error {
	for i := range r.doc.Animations {
		def := &r.doc.Animations[i]
		clip := &scene.Clip{Label: def.scene()}
		type target struct {
			node *scene.Node
			path scene.Path
		}
		driven := map[target]bool{}
		for k := range def.Channels {
			channel, err := r.channel(def, &def.Channels[k])
			if err != nil {
				return fault.Within(err, "animation %d: channel %d", i, k)
			}
			switch pointer := def.Channels[k].Target.Extensions.Pointer.Pointer; {
			case channel == nil && pointer != "":
				r.findings.Add(fault.ChannelDropped, "clip %q animates %.80q by %s, which core glTF cannot; that was left out",
					def.Name, pointer, extPointer)
			case channel == nil:
				r.findings.Add(fault.ChannelDropped, "clip %q has channels that move nothing in a scene; they were left out", def.Name)
			case driven[target{channel.Node, channel.Path}]:
				r.findings.Add(fault.ChannelDropped, "clip %q drives the %s of node %q twice; the first channel was kept",
					def.Name, channel.Path, channel.Node.Name)
			default:
				driven[target{channel.Node, channel.Path}] = true
				clip.Channels = append(clip.Channels, channel)
			}
		}
		r.repairClip(clip)
		s.Clips = append(s.Clips, clip)
	}
	return nil
}

// corePointer matches the pointers that say no more than a core channel can.
var corePointer = regexp.MustCompile(`^/nodes/(\d{1,9})/(translation|rotation|scale|weights)$`)

// channel returns nil for a channel that has no effect.
func (r *reader) channel(clip *animationDef, def *channelDef) (*scene.Channel, error) {
	pointer := def.Target.Extensions.Pointer.Pointer
	if parts := corePointer.FindStringSubmatch(pointer); parts != nil {
		node, _ := strconv.Atoi(parts[1]) // They are digits.
		def.Target.Node = new(whole(node))
		def.Target.Path = parts[2]
	} else if pointer != "" && slices.Contains(r.doc.ExtensionsRequired, extPointer) {
		return nil, unsupportedExtension(extPointer)
	}
	c := &scene.Channel{
		Label: scene.Label{Extras: def.Extras},
		Node:  r.nodes[valueOr(def.Target.Node, -1)],
		Path:  scene.Path(def.Target.Path),
	}
	kind, width := "VEC3", 3
	switch {
	case c.Node == nil:
		return nil, nil
	case c.Path == scene.PathRotation:
		kind, width = "VEC4", 4
	case c.Path == scene.PathWeights && c.Node.Mesh != nil && len(c.Node.Mesh.Weights) > 0:
		kind = "SCALAR"
		width = len(c.Node.Mesh.Weights)
	case c.Path != scene.PathTranslation && c.Path != scene.PathScale:
		return nil, nil
	}
	sampler, err := pick(clip.Samplers, def.Sampler, "sampler")
	if err != nil {
		return nil, err
	}
	keys := &scene.Keyframes{
		Label:         scene.Label{Extras: sampler.Extras},
		Interpolation: scene.Interpolation(max(0, slices.Index(interpolations, sampler.Interpolation))),
	}
	keys.Times, err = r.finiteFloats(sampler.Input, "SCALAR", mostElements)
	if err != nil || len(keys.Times) == 0 {
		return nil, err
	}
	keys.Values, err = r.finiteFloats(sampler.Output, kind, mostElements)
	if err != nil {
		return nil, err
	}
	if keys.Interpolation == scene.CubicSpline {
		width *= 3
	}
	if len(keys.Values) != width*len(keys.Times) {
		return nil, malformed("it has %d numbers for %d keyframes of %d", len(keys.Values), len(keys.Times), width)
	}
	c.Sampler = keys
	return c, r.charge(4 * int64(len(keys.Times)+len(keys.Values))) // A repair copies them.
}
