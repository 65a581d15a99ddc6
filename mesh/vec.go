package mesh

import "math"

// A Vec3 is a point or a direction. It is a struct and not an array so that the
// compiler keeps it in registers.
type Vec3 struct{ X, Y, Z float32 }

// Add returns a + b.
func (a Vec3) Add(b Vec3) Vec3 { return Vec3{a.X + b.X, a.Y + b.Y, a.Z + b.Z} }

// Sub returns a - b.
func (a Vec3) Sub(b Vec3) Vec3 { return Vec3{a.X - b.X, a.Y - b.Y, a.Z - b.Z} }

// Scale returns s times a.
func (a Vec3) Scale(s float32) Vec3 { return Vec3{a.X * s, a.Y * s, a.Z * s} }

// Dot returns the scalar product.
func (a Vec3) Dot(b Vec3) float32 { return a.X*b.X + a.Y*b.Y + a.Z*b.Z }

// Cross returns the right-handed vector product.
func (a Vec3) Cross(b Vec3) Vec3 {
	return Vec3{a.Y*b.Z - a.Z*b.Y, a.Z*b.X - a.X*b.Z, a.X*b.Y - a.Y*b.X}
}

// Len returns the length. It does not overflow or underflow on the way.
func (a Vec3) Len() float32 {
	x, y, z := float64(a.X), float64(a.Y), float64(a.Z)
	return float32(math.Sqrt(x*x + y*y + z*z))
}

// Unit returns a at length 1, or the zero vector when a has no direction.
func (a Vec3) Unit() Vec3 {
	if l := a.Len(); l > 1e-37 {
		return a.Scale(1 / l)
	}
	return Vec3{}
}

// A Box is an axis-aligned bounding box.
type Box struct{ Min, Max Vec3 }

// EmptyBox returns the box that holds nothing, for Extend to grow.
func EmptyBox() Box {
	const far = math.MaxFloat32
	return Box{Vec3{far, far, far}, Vec3{-far, -far, -far}}
}

// Bounds returns the smallest box around points.
func Bounds(points []Vec3) Box { return EmptyBox().extendAll(points) }

func (b Box) extendAll(points []Vec3) Box {
	low, high := b.Min, b.Max
	for _, p := range points {
		if !(p.X >= low.X && p.X <= high.X && p.Y >= low.Y && p.Y <= high.Y && p.Z >= low.Z && p.Z <= high.Z) {
			b = b.Extend(p)
			low, high = b.Min, b.Max
		}
	}
	return b
}

// Extend returns the smallest box that holds b and p.
func (b Box) Extend(p Vec3) Box {
	return Box{
		Vec3{min(b.Min.X, p.X), min(b.Min.Y, p.Y), min(b.Min.Z, p.Z)},
		Vec3{max(b.Max.X, p.X), max(b.Max.Y, p.Y), max(b.Max.Z, p.Z)},
	}
}

// Union returns the smallest box that holds both.
func (b Box) Union(c Box) Box {
	if c.Min.X > c.Max.X {
		return b
	}
	return b.Extend(c.Min).Extend(c.Max)
}

// Size returns the lengths of the sides, which are zero for an empty box.
func (b Box) Size() Vec3 {
	if b.Min.X > b.Max.X {
		return Vec3{}
	}
	return b.Max.Sub(b.Min)
}

// Center returns the middle of the box.
func (b Box) Center() Vec3 { return b.Min.Scale(0.5).Add(b.Max.Scale(0.5)) }

// Moved returns the smallest box that holds b under a transform.
func (b Box) Moved(by *Matrix) Box {
	out := EmptyBox()
	for i := range 8 {
		ends := [2]Vec3{b.Min, b.Max}
		out = out.Extend(by.Point(Vec3{ends[i&1].X, ends[i>>1&1].Y, ends[i>>2].Z}))
	}
	return out
}
