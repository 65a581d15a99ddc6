package gltf

import (
	"math"

	"github.com/voxkiln/voxkiln/internal/scene"
)

// A pool is a buffer view that many accessors share.
type pool struct {
	data []byte
	view whole
}

// pooled stores numbers in a pool, once however often they recur.
func (w *writer) pooled(in *pool, values []float32, width int, bounded bool) whole {
	data := make([]byte, 0, 4*len(values))
	for _, x := range values {
		data = le.AppendUint32(data, math.Float32bits(x))
	}
	type content struct {
		pool    *pool
		data    string
		width   int
		bounded bool
	}
	return *place(w, &w.doc.Accessors, content{in, string(data), width, bounded}, func() accessorDef {
		a := accessorDef{
			BufferView: &in.view, ByteOffset: whole(len(in.data)),
			ComponentType: typeFloat32, Count: whole(len(values) / width), Type: widthTypes[width],
		}
		if bounded {
			a.Min, a.Max = extremes(values, width)
		}
		in.data = append(in.data, data...)
		return a
	})
}

func (w *writer) skin(skin *scene.Skin) skinDef {
	def := skinDef{label: w.label(skin.Label), Joints: w.nodeList(skin.Joints)}
	if skin.Skeleton != nil {
		def.Skeleton = &w.nodeList([]*scene.Node{skin.Skeleton})[0]
	}
	if skin.InverseBinds != nil {
		numbers := make([]float32, 16*len(skin.InverseBinds))
		for i := range numbers {
			numbers[i] = float32(skin.InverseBinds[i/16][i%16])
		}
		def.InverseBinds = new(w.pooled(&w.inverseBinds, numbers, 16, false))
	}
	return def
}

func (w *writer) clip(clip *scene.Clip) animationDef {
	def := animationDef{label: w.label(clip.Label)}
	for _, c := range clip.Channels {
		width := 3
		switch c.Path {
		case scene.PathRotation:
			width = 4
		case scene.PathWeights:
			width = 1
			if !drawn(c.Node.Mesh) {
				continue
			}
		}
		keys := keyframesDef{
			Input: w.pooled(&w.keyframes, c.Sampler.Times, 1, true), Output: w.pooled(&w.keyframes, c.Sampler.Values, width, false),
			Extras: c.Sampler.Extras,
		}
		if c.Sampler.Interpolation != scene.Linear {
			keys.Interpolation = interpolations[c.Sampler.Interpolation]
		}
		type use struct {
			clip          *scene.Clip
			input, output whole
			rest          string
		}
		key := use{clip, keys.Input, keys.Output, keys.Interpolation + string(keys.Extras)}
		channel := channelDef{Sampler: *place(w, &def.Samplers, key, func() keyframesDef { return keys }), Extras: c.Extras}
		channel.Target.Node = &w.nodeList([]*scene.Node{c.Node})[0]
		channel.Target.Path = string(c.Path)
		def.Channels = append(def.Channels, channel)
	}
	return def
}
