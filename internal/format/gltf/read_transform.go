package gltf

import (
	"errors"
	"math"
	"slices"

	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/mesh"
)

func (r *reader) transform(def *nodeDef) (t scene.Transform, err error) {
	// has reports whether a part is there and changes something.
	has := func(name string, part, neutral []float64) bool {
		if len(part) > 0 && len(part) != len(neutral) {
			err = errors.Join(err, malformed("its %s has %d numbers, not %d", name, len(part), len(neutral)))
		}
		if at := slices.IndexFunc(part, func(x float64) bool { return math.Abs(x) > math.MaxFloat32 }); at >= 0 {
			err = errors.Join(err, malformed("its %s holds %v, which is too large", name, part[at]))
		}
		return err == nil && len(part) > 0 && !slices.Equal(part, neutral)
	}
	if identity := mesh.Identity(); has("matrix", def.Matrix, identity[:]) {
		return r.matrix((*mesh.Matrix)(def.Matrix), def.Name), nil
	}
	if has("translation", def.Translation, []float64{0, 0, 0}) {
		t.Translation = (*[3]float64)(def.Translation)
	}
	if has("scale", def.Scale, []float64{1, 1, 1}) {
		t.Scale = (*[3]float64)(def.Scale)
	}
	if has("rotation", def.Rotation, []float64{0, 0, 0, 1}) {
		q, off := unit([4]float64(def.Rotation))
		t.Rotation = &q
		if off > roundedLength {
			r.findings.Add(fault.NodeRepaired, "the rotation of node %q is not of length 1; it was normalised", def.Name)
		}
	}
	return t, err
}

// roundedLength is how far from 1 rounding alone can take the length of a rotation.
const roundedLength = 0.01

// unit returns a rotation at length 1, and how far from that it was.
func unit(q [4]float64) (_ [4]float64, off float64) {
	length := math.Hypot(math.Hypot(q[0], q[1]), math.Hypot(q[2], q[3]))
	if length == 0 {
		return [4]float64{3: 1}, 1
	}
	off = math.Abs(length - 1)
	for i := range q {
		if off > 1e-6 { // Decimal text rarely has length 1 exactly.
			q[i] /= length
		}
		q[i] = min(max(q[i], -1), 1)
	}
	return q, off
}

// matrix keeps one that is plainly a translation, a rotation and a scale. The
// format allows no other, and its validator allows little rounding at any scale.
func (r *reader) matrix(m *mesh.Matrix, name string) scene.Transform {
	parts, off := decompose(m)
	largest := max(math.Abs(parts.Scale[0]), parts.Scale[1], parts.Scale[2])
	smallest := min(math.Abs(parts.Scale[0]), parts.Scale[1], parts.Scale[2])
	switch {
	case off > 1e-3*largest:
		r.findings.Add(fault.NodeChanged, "the matrix of node %q skews it, which glTF does not allow; the skew was removed", name)
	case off < 1e-6 && largest <= 16 && smallest > 1e-6:
		return scene.Transform{Matrix: m}
	}
	return parts
}

type axis [3]float64

func (a axis) length() float64 { return math.Hypot(math.Hypot(a[0], a[1]), a[2]) }

func (a axis) cross(b axis) axis {
	return axis{a[1]*b[2] - a[2]*b[1], a[2]*b[0] - a[0]*b[2], a[0]*b[1] - a[1]*b[0]}
}

// direction returns the first of some axes that has one.
func direction(candidates ...axis) axis {
	for _, a := range candidates {
		if l := a.length(); l > 1e-30 {
			return axis{a[0] / l, a[1] / l, a[2] / l}
		}
	}
	return axis{}
}

// decompose returns the parts of a matrix, and the most by which one of its numbers differs from theirs.
func decompose(m *mesh.Matrix) (t scene.Transform, off float64) {
	x, y, z := axis(m[0:3]), axis(m[4:7]), axis(m[8:11])
	scale := [3]float64{x.length(), y.length(), z.length()}
	if m.Determinant() < 0 {
		scale[0] = -scale[0]
		x = axis{-x[0], -x[1], -x[2]}
	}
	// A flattened axis has no direction, so the others decide it.
	x = direction(x, y.cross(z), y.cross(axis{2: 1}), axis{1: 1}.cross(z), axis{0: 1})
	z = direction(x.cross(y), x.cross(z.cross(x)), x.cross(axis{1: 1}), axis{2: 1})
	y = z.cross(x)
	// Each row is the rotation times one of its components, and the largest is the most exact.
	rows := [4][4]float64{
		{1 + x[0] - y[1] - z[2], x[1] + y[0], x[2] + z[0], y[2] - z[1]},
		{x[1] + y[0], 1 - x[0] + y[1] - z[2], y[2] + z[1], z[0] - x[2]},
		{x[2] + z[0], y[2] + z[1], 1 - x[0] - y[1] + z[2], x[1] - y[0]},
		{y[2] - z[1], z[0] - x[2], x[1] - y[0], 1 + x[0] + y[1] + z[2]},
	}
	best := 3
	for i := range rows {
		if rows[i][i] > rows[best][best] {
			best = i
		}
	}
	rotation, _ := unit(rows[best])
	t = scene.Transform{Translation: new([3]float64(m[12:15])), Rotation: &rotation, Scale: &scale}
	for i, number := range t.Local() {
		off = max(off, math.Abs(number-m[i]))
	}
	return t, off
}
