package quality

import (
	"iter"
	"math"
	"slices"

	"github.com/voxkiln/voxkiln/internal/geom/bvh"
	"github.com/voxkiln/voxkiln/internal/look/shade"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/mesh"
)

func masked(p shade.Piece) bool { return p.Material.AlphaMode == scene.AlphaMask }

// surfaceOf returns what the source's distances to a result are measured against. If only the result
// has masks, that is without what they cut away, so that a clear card cannot stand in for a lost limb.
func (r *Reference) surfaceOf(m *shade.Model) *bvh.Forest {
	if !slices.ContainsFunc(m.Pieces, masked) || slices.ContainsFunc(r.model.Pieces, masked) {
		return m.Forest()
	}
	// A masked face is cut into small ones, of about this share of the diagonal.
	const grain, mostSmall = 0.004, 1 << 20
	maskedFaces := 0
	for _, p := range m.Pieces {
		if masked(p) {
			maskedFaces += p.Primitive.Geometry.Triangles()
		}
	}
	mostCuts := math.Sqrt(mostSmall / float64(maskedFaces))
	var positions []mesh.Vec3
	var indices []uint32
	for face := range uint32(m.Faces()) {
		piece, cuts := m.PieceOf(face), 1
		if masked(*piece) {
			a, b, c := m.Point(face, 0, 0), m.Point(face, 1, 0), m.Point(face, 0, 1)
			longest := max(b.Sub(a).Len(), c.Sub(a).Len(), c.Sub(b).Len())
			cuts = 1 + int(min(float64(longest)/(grain*r.diagonal), mostCuts))
		}
		for corners := range smallFaces(cuts) {
			u, v := (corners[0][0]+corners[1][0]+corners[2][0])/3, (corners[0][1]+corners[1][1]+corners[2][1])/3
			if masked(*piece) && m.Alpha(face, u, v) < piece.Material.AlphaCutoff {
				continue
			}
			for _, at := range corners {
				indices = append(indices, uint32(len(positions)))
				positions = append(positions, m.Point(face, at[0], at[1]))
			}
		}
	}
	if len(indices) == 0 {
		return m.Forest()
	}
	return bvh.NewForest(bvh.New(positions, indices), nil)
}

// smallFaces yields the corners of the cuts x cuts faces that make up a face, as its weights.
func smallFaces(cuts int) iter.Seq[[3][2]float32] {
	at := func(i, k int) [2]float32 { return [2]float32{float32(i) / float32(cuts), float32(k) / float32(cuts)} }
	return func(yield func([3][2]float32) bool) {
		for i := range cuts {
			for k := range cuts - i {
				if !yield([3][2]float32{at(i, k), at(i+1, k), at(i, k+1)}) {
					return
				}
				if i+k+1 < cuts && !yield([3][2]float32{at(i+1, k), at(i+1, k+1), at(i, k+1)}) {
					return
				}
			}
		}
	}
}
