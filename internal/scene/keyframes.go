package scene

import (
	"math"
	"slices"
)

// Width returns how many numbers make one value.
func (k *Keyframes) Width() int {
	if k.Interpolation == CubicSpline {
		return len(k.Values) / len(k.Times) / 3
	}
	return len(k.Values) / len(k.Times)
}

// Key returns the value of keyframe i, sharing its memory.
func (k *Keyframes) Key(i int) []float32 {
	width := k.Width()
	if k.Interpolation == CubicSpline {
		i = 3*i + 1
	}
	return k.Values[i*width:][:width]
}

// Scaled returns a copy whose values are multiplied by one factor, or by one for each of their numbers.
func (k *Keyframes) Scaled(factors ...float32) *Keyframes {
	out := *k
	out.Values = make([]float32, len(k.Values))
	for i, x := range k.Values {
		out.Values[i] = min(max(x*factors[i%len(factors)], -math.MaxFloat32), math.MaxFloat32)
	}
	return &out
}

// End returns the time of the last keyframe.
func (k *Keyframes) End() float32 { return k.Times[len(k.Times)-1] }

// End returns the time at which the clip ends, in seconds.
func (c *Clip) End() (end float32) {
	for _, channel := range c.Channels {
		end = max(end, channel.Sampler.End())
	}
	return end
}

// At returns the channel's value at a time. Outside its keyframes, the nearest one holds.
func (c *Channel) At(time float32) []float32 {
	k := c.Sampler
	next, exact := slices.BinarySearch(k.Times, time)
	switch {
	case exact || next == 0:
		return slices.Clone(k.Key(next))
	case next == len(k.Times) || k.Interpolation == Step:
		return slices.Clone(k.Key(next - 1))
	}
	span := k.Times[next] - k.Times[next-1]
	t := (time - k.Times[next-1]) / span
	from, to := k.Key(next-1), k.Key(next)
	out := make([]float32, k.Width())
	if k.Interpolation == Linear {
		c.Path.Mix(out, from, to, t)
		return out
	}
	leaving := k.Values[(3*next-1)*len(out):]
	arriving := k.Values[3*next*len(out):]
	for i := range out {
		out[i] = from[i] + t*t*(3-2*t)*(to[i]-from[i]) + span*t*(1-t)*((1-t)*leaving[i]-t*arriving[i])
	}
	return out
}

// Mix sets out to the value a share t of the way between two. A rotation takes the shorter arc.
func (p Path) Mix(out, from, to []float32, t float32) {
	a, b := float64(1-t), float64(t)
	if p == PathRotation {
		var cosine float64
		for i := range out {
			cosine += float64(from[i]) * float64(to[i])
		}
		if math.Abs(cosine) < 1-1e-6 {
			angle := math.Acos(math.Abs(cosine))
			a, b = math.Sin(a*angle)/math.Sin(angle), math.Sin(b*angle)/math.Sin(angle)
		}
		b = math.Copysign(b, cosine)
	}
	for i := range out {
		out[i] = float32(a*float64(from[i]) + b*float64(to[i]))
	}
}

// Value returns a property of the node, as a channel would hold it.
func (n *Node) Value(p Path) []float32 {
	var value []float64
	switch {
	case p == PathWeights && len(n.Weights) > 0:
		return n.Weights
	case p == PathWeights && n.Mesh != nil:
		return n.Mesh.Weights
	case p == PathTranslation:
		value = orElse(n.Translation, [3]float64{})[:]
	case p == PathRotation:
		value = orElse(n.Rotation, [4]float64{3: 1})[:]
	case p == PathScale:
		value = orElse(n.Scale, [3]float64{1, 1, 1})[:]
	}
	out := make([]float32, len(value))
	for i, x := range value {
		out[i] = float32(x)
	}
	return out
}

func orElse[T any](p *T, absent T) *T {
	if p == nil {
		return &absent
	}
	return p
}

func (n *Node) set(p Path, v []float32) {
	if target, found := p.Weight(); found && target < len(n.Value(PathWeights)) {
		n.Weights = slices.Clone(n.Value(PathWeights))
		n.Weights[target] = v[0]
	}
	switch p {
	case PathVisible:
		n.Hidden = v[0] == 0
	case PathWeights:
		n.Weights = v
	case PathTranslation:
		n.Translation = &[3]float64{float64(v[0]), float64(v[1]), float64(v[2])}
	case PathRotation:
		n.Rotation = &[4]float64{float64(v[0]), float64(v[1]), float64(v[2]), float64(v[3])}
	case PathScale:
		n.Scale = &[3]float64{float64(v[0]), float64(v[1]), float64(v[2])}
	}
}
