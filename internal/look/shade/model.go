package shade

import (
	"slices"
	"strings"
	"sync"

	"github.com/voxkiln/voxkiln/internal/geom/bvh"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/mesh"
)

// A Model is the triangles of some instances as one mesh, with the look of
// every point. It is safe for concurrent use while the primitives do not change.
type Model struct {
	// Positions and Indices lack the copies of a model from NewInstanced, whose faces have the numbers after these.
	Positions []mesh.Vec3
	// Indices are counter-clockwise from the front, in mirrored instances too.
	Indices []uint32
	// Pieces are in the order in which they are drawn.
	Pieces []Piece
	// Tree returns the tree of Indices, Forest that of all the faces, and Bounds their box. Each is made once.
	Tree   func() *bvh.Tree
	Forest func() *bvh.Forest
	Bounds func() mesh.Box

	// pieceOf is by face of Indices. It is nil if those are all of the first piece.
	pieceOf []uint32
	// copies lists the pieces that have a Place.
	copies      []uint32
	copiedFaces int
}

// A Piece is one drawing of a primitive.
type Piece struct {
	// Node is that of its instance, which may have none.
	Node      *scene.Node
	Primitive *scene.Primitive
	// Material is never nil.
	Material *scene.Material
	// First is the piece's first face in the model.
	First int
	// Place is set for a copy, which draws the primitive's own positions there, by Indices.
	Place   *mesh.Matrix
	Indices []uint32

	finish   *finish
	mirrored bool
	// normals holds the rows of the transform of normals, or is nil for none.
	normals *[3]mesh.Vec3
}

// NewModel decodes the instances' textures, and fails as Images.Decode does.
func NewModel(instances []scene.Instance, images *Images) (*Model, error) {
	return newModel(instances, nil, images)
}

// newModel makes copies of the instances of the shared meshes.
func newModel(instances []scene.Instance, shared map[*scene.Mesh]int, images *Images) (*Model, error) {
	m, mirrored := &Model{}, mirrorImages{}
	m.Forest = sync.OnceValue(m.plant)
	m.Bounds = sync.OnceValue(m.bound)
	m.Tree = sync.OnceValue(func() *bvh.Tree { return bvh.New(m.Positions, m.Indices) })
	images.decodeAll(imagesOf(instances))
	finishes := map[*scene.Primitive]*finish{}
	for _, in := range instances {
		copied := shared[in.Mesh] > 0 && shareable(&in)
		for _, p := range in.Mesh.Primitives {
			if p.Topology != scene.Triangles || len(p.Geometry.Indices) == 0 {
				continue
			}
			var err error
			if in.Deforms() {
				finishes[p], err = newFinish(&scene.Primitive{Geometry: in.Frozen(p), Material: p.Material}, images)
			} else if finishes[p] == nil {
				finishes[p], err = newFinish(p, images)
			}
			if err != nil {
				return nil, err
			}
			if piece := newPiece(&in, p, finishes[p]); copied {
				m.addCopy(&in, piece, mirrored)
			} else {
				m.add(&in, piece)
			}
			if in.Deforms() {
				delete(finishes, p)
			}
		}
	}
	m.numberCopies()
	return m, nil
}

// imagesOf lists the images that decide the look of some instances.
func imagesOf(instances []scene.Instance) (images []*scene.Image) {
	seen := map[*scene.Image]bool{}
	for _, in := range instances {
		for _, p := range in.Mesh.Primitives {
			if p.Material == nil || p.Topology != scene.Triangles || len(p.Geometry.Indices) == 0 {
				continue
			}
			for i := range p.Material.Textures {
				use := &p.Material.Textures[i]
				isExtension := strings.HasPrefix(string(use.Slot), "extensions/")
				if !seen[use.Image] && !isExtension && attribute(p.Geometry, use.UVAttribute(), 2) != nil {
					seen[use.Image] = true
					images = append(images, use.Image)
				}
			}
		}
	}
	return images
}

func newPiece(in *scene.Instance, p *scene.Primitive, f *finish) Piece {
	piece := Piece{Node: in.Node, Primitive: p, Material: f.material, finish: f, mirrored: in.Mirrored()}
	if inverse, ok := in.World.Inverse(); ok && in.World != mesh.Identity() && !in.Deforms() {
		piece.normals = new([3]mesh.Vec3)
		for i := range piece.normals {
			piece.normals[i] = mesh.Vec3{X: float32(inverse[4*i]), Y: float32(inverse[4*i+1]), Z: float32(inverse[4*i+2])}
		}
	}
	return piece
}

func (m *Model) addCopy(in *scene.Instance, piece Piece, mirrored mirrorImages) {
	piece.Place = new(in.World)
	piece.Indices = piece.Primitive.Geometry.Indices
	if piece.mirrored {
		piece.Indices = mirrored.of(piece.Primitive)
	}
	m.copies = append(m.copies, uint32(len(m.Pieces)))
	m.Pieces = append(m.Pieces, piece)
}

func (m *Model) add(in *scene.Instance, piece Piece) {
	p, positions := piece.Primitive, piece.finish.positions
	if !in.Deforms() {
		positions = in.Positions(p)
	}
	piece.First = m.Faces()
	base := uint32(len(m.Positions))
	indices := p.Geometry.Indices
	if len(m.Pieces) == 0 && !piece.mirrored { // Clipped, they are copied only if another piece follows.
		m.Positions = slices.Clip(positions)
		m.Indices = slices.Clip(indices)
		m.Pieces = append(m.Pieces, piece)
		return
	}
	m.Indices = slices.Grow(m.Indices, len(indices))
	for at := 0; at < len(indices); at += 3 {
		a, b, c := base+indices[at], base+indices[at+1], base+indices[at+2]
		if piece.mirrored {
			b, c = c, b
		}
		m.Indices = append(m.Indices, a, b, c)
	}
	if len(m.Pieces) > 0 {
		m.pieceOf = slices.Grow(m.pieceOf, m.Faces()-len(m.pieceOf))[:m.Faces()]
		for f := piece.First; f < m.Faces(); f++ {
			m.pieceOf[f] = uint32(len(m.Pieces))
		}
	}
	m.Positions = append(m.Positions, positions...)
	m.Pieces = append(m.Pieces, piece)
}

// Faces returns the number of triangles.
func (m *Model) Faces() int { return len(m.Indices)/3 + m.copiedFaces }

// PieceOf returns the piece that a face belongs to.
func (m *Model) PieceOf(face uint32) *Piece {
	if m.Copied(face) {
		return m.copyOf(face)
	}
	if m.pieceOf == nil {
		return &m.Pieces[0]
	}
	return &m.Pieces[m.pieceOf[face]]
}

// Point returns the point a + u(b-a) + v(c-a) of a face abc.
func (m *Model) Point(face uint32, u, v float32) mesh.Vec3 {
	if m.Copied(face) {
		p := m.copyOf(face)
		a, b, c := p.Corners(face)
		return p.Place.Point(a.Scale(1 - u - v).Add(b.Scale(u)).Add(c.Scale(v)))
	}
	f := m.Indices[3*face:][:3]
	return m.Positions[f[0]].Scale(1 - u - v).Add(m.Positions[f[1]].Scale(u)).Add(m.Positions[f[2]].Scale(v))
}

// Alpha returns the base colour's alpha at that point.
func (m *Model) Alpha(face uint32, u, v float32) float32 {
	p := m.PieceOf(face)
	if p.mirrored {
		u, v = v, u
	}
	return p.finish.At(int(face)-p.First, u, v).A
}

// Look fills out for that point.
func (m *Model) Look(face uint32, u, v float32, out *Look) {
	p := m.PieceOf(face)
	if p.mirrored {
		u, v = v, u
	}
	p.finish.look(int(face)-p.First, u, v, out)
	if rows, n := p.normals, out.Normal; rows != nil {
		out.Normal = unit(mesh.Vec3{X: rows[0].Dot(n), Y: rows[1].Dot(n), Z: rows[2].Dot(n)})
	}
}

// Texels returns about how many texels of base colour the model's faces cover.
func (m *Model) Texels() (texels float64) {
	for _, p := range m.Pieces {
		for t := 0; p.finish.Textured() && t < p.Primitive.Geometry.Triangles(); t++ {
			texels += float64(p.finish.Texels(t))
		}
	}
	return texels
}
