package turntable

import (
	"cmp"
	"slices"

	"github.com/voxkiln/voxkiln/internal/base/srgb"
	"github.com/voxkiln/voxkiln/internal/look/render"
	"github.com/voxkiln/voxkiln/internal/look/shade"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/mesh"
	"github.com/voxkiln/voxkiln/pipeline/internal/parts"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// A partIndex finds where a manifest lists a part. Parts that one exact rule selects all count as the first of them.
type partIndex struct {
	keys  []partKey
	first map[partKey]int
	// ofRig is set for a voxel source, whose block meshes are named for their parts.
	ofRig bool
	// joined is set if a name in the result may stand for several parts.
	joined bool
}

type partKey struct {
	scene.Address
	material string
}

const noPart = -1

func newPartIndex(m *voxkilnv1.Manifest) *partIndex {
	x := &partIndex{first: map[partKey]int{}, ofRig: m.Source.GetVoxels() > 0, joined: m.Recipe.GetJoin()}
	if x.ofRig {
		for _, p := range m.Parts {
			x.keys = append(x.keys, partKey{Address: scene.Address{Name: p.Name}})
		}
	} else {
		for _, p := range m.MeshParts {
			address := scene.Address{Name: cmp.Or(p.GetSourceNode(), p.Node), Namesake: int(p.GetNamesake())}
			x.keys = append(x.keys, partKey{address, p.Material})
		}
	}
	for i, key := range slices.Backward(x.keys) {
		x.first[key] = i
	}
	return x
}

// find returns the index of what a node draws with a primitive, or noPart.
func (x *partIndex) find(n *scene.Node, p *scene.Primitive) int {
	if n == nil {
		return noPart
	}
	key := partKey{n.Address, parts.MaterialName(p)}
	if x.ofRig {
		key = partKey{Address: scene.Address{Name: n.Mesh.Name}}
	}
	if i, found := x.first[key]; found {
		return i
	}
	key.Namesake = 0 // The manifest may be from before they were counted.
	if i, found := x.first[key]; found {
		return i
	}
	return noPart
}

// trusts reports whether a node of a result is sure to be the source's node of that name.
func (x *partIndex) trusts(n *scene.Node) bool {
	return !x.joined && (x.ofRig || n.Name != "" && n.Address.Namesake == 0)
}

// only returns the subject that is one part of the source, whether pictures show it or not.
func (x *partIndex) only(source *scene.Scene, index int) subject {
	index = x.first[x.keys[index]]
	return func(pose scene.Pose) (own []scene.Instance, _ error) {
		for _, in := range posed(source, pose).Instances() {
			own = append(own, scene.Select([]scene.Instance{in}, func(p *scene.Primitive) bool { return x.find(in.Node, p) == index })...)
		}
		return own, nil
	}
}

// paint numbers each pixel of a model with its part. Where the names of a result leave any doubt, it is the source's nearest.
func (x *partIndex) paint(model, source *shade.Model) paint {
	const inDoubt = noPart - 1
	known := map[*shade.Piece]int{}
	for _, m := range []*shade.Model{model, source} {
		for i := range m.Pieces {
			piece := &m.Pieces[i]
			known[piece] = x.find(piece.Node, piece.Primitive)
			if m != source && (known[piece] == noPart || !x.trusts(piece.Node)) {
				known[piece] = inDoubt
			}
		}
	}
	reach := source.Bounds().Size().Len()
	return func(f *render.Frame, y int, row []render.Quad) {
		clear(row)
		guess := uint32(render.NoFace)
		for i := range row {
			pixel := render.Samples * (y*f.Side + i)
			if f.Faces[pixel] == render.NoFace {
				continue
			}
			index := known[model.PieceOf(f.Faces[pixel])]
			if index == inDoubt {
				hit, found := source.Forest().Nearest(f.Point(pixel), reach, guess)
				if !found {
					continue
				}
				index, guess = known[source.PieceOf(hit.Face)], hit.Face
			}
			row[i] = numbered(index + 1)
		}
	}
}

// numbered returns the quad that develops to a number.
func numbered(n int) render.Quad {
	const covered = render.Samples * render.Samples
	return render.Quad{Lit: mesh.Vec3{X: srgb.Decode(uint8(n >> 8)), Y: srgb.Decode(uint8(n))}.Scale(covered), Covered: covered}
}
