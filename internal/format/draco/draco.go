// Package draco decodes triangle meshes from version 2.2 of the Draco
// bitstream. It is written from the Draco Bitstream Specification, and its
// constants follow the names that are listed there under "Descriptions".
package draco

import (
	"errors"
	"fmt"
	"runtime"
)

var (
	// ErrDamaged refuses a stream that breaks the format's rules.
	ErrDamaged = errors.New("the Draco data is damaged")
	// ErrUnsupported refuses a sound stream of another version or kind.
	ErrUnsupported = errors.New("the Draco data is of a kind that voxkiln does not read")
)

// Values of the header, and of sequential connectivity.
const (
	triangularMesh      = 1
	edgebreakerEncoding = 1
	metadataFlagMask    = 0x8000
	compressedIndices   = 0
)

// A Mesh is what a stream holds.
type Mesh struct {
	Points  int
	Indices []uint32
	// Attributes are by their ids. Integers are not normalised.
	Attributes map[uint32]Attribute
}

// An Attribute holds Width numbers for each point.
type Attribute struct {
	Width  int
	Values []float32
}

type decoder struct {
	*stream
	mesh   Mesh
	charge func(bytes int64) error
	// These are nil unless the mesh is in edgebreaker form. seamed has a table for each set of seams.
	table  *table
	seamed []*table
	// positions holds three quantised numbers for each point, from which UVs and normals are predicted.
	positions []int32
}

// A refusal unwinds the decoder.
type refusal struct{ error }

func require(holds bool) {
	if !holds {
		panic(refusal{ErrDamaged})
	}
}

func unsupported(format string, args ...any) {
	panic(refusal{fmt.Errorf("%w: %s", ErrUnsupported, fmt.Sprintf(format, args...))})
}

// reserve asks before memory is taken for count things.
func (d *decoder) reserve(count, bytesEach int) {
	if err := d.charge(int64(count) * int64(bytesEach)); err != nil {
		panic(refusal{err})
	}
}

// Decode reads a mesh. It calls charge before it allocates, and stops with the error that charge returns.
func Decode(data []byte, charge func(bytes int64) error) (mesh *Mesh, err error) {
	// Nearly every number in a stream is an index into something. Go's own bounds checks vet them.
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case refusal:
			mesh, err = nil, cause.error
		case runtime.Error:
			mesh, err = nil, ErrDamaged
		default:
			panic(cause)
		}
	}()
	d := &decoder{stream: &stream{data}, charge: charge, mesh: Mesh{Attributes: map[uint32]Attribute{}}}
	require(string(d.take(5)) == "DRACO")
	major, minor := d.byte(), d.byte()
	encoderType, encoderMethod := d.byte(), d.byte()
	if encoderType != triangularMesh {
		unsupported("a point cloud")
	} else if major != 2 || minor != 2 {
		unsupported("version %d.%d", major, minor)
	}
	if d.little(2)&metadataFlagMask != 0 {
		for range d.varint() {
			d.varint()
			d.skipMetadata(0)
		}
		d.skipMetadata(0)
	}
	if encoderMethod == edgebreakerEncoding {
		d.readEdgebreaker()
	} else {
		d.readSequential()
	}
	d.readAttributes()
	return &d.mesh, nil
}

func (d *decoder) skipMetadata(depth int) {
	require(depth < 32)
	for range d.varint() {
		d.take(int(d.byte()))
		d.take(d.varint())
	}
	for range d.varint() {
		d.take(int(d.byte()))
		d.skipMetadata(depth + 1)
	}
}

func (d *decoder) readSequential() {
	corners := 3 * d.varint()
	d.mesh.Points = d.varint()
	d.reserve(corners+d.mesh.Points, 4)
	if connectivityMethod := d.byte(); connectivityMethod == compressedIndices {
		d.mesh.Indices = d.symbols(corners, 1)
		var last uint32
		for i, step := range d.mesh.Indices {
			last += step >> 1 * (1 - 2*(step&1))
			d.mesh.Indices[i] = last
		}
	} else {
		for range corners {
			var index uint32
			switch points := d.mesh.Points; {
			case points < 1<<8:
				index = d.little(1)
			case points < 1<<16:
				index = d.little(2)
			case points < 1<<21:
				index = uint32(d.varint())
			default:
				index = d.little(4)
			}
			d.mesh.Indices = append(d.mesh.Indices, index)
		}
	}
	for _, index := range d.mesh.Indices {
		require(int(index) < d.mesh.Points)
	}
}
