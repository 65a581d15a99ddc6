package texbake

import (
	"encoding/binary"

	"github.com/voxkiln/voxkiln/internal/base/srgb"
	"github.com/voxkiln/voxkiln/mesh"
)

func (s *sampler) storeColour(m Map, at int, c mesh.Vec3, alpha uint32) {
	r := &s.ranges[m]
	widen(&r[0], c.X)
	widen(&r[1], c.Y)
	widen(&r[2], c.Z)
	r8, g8, b8 := uint32(srgb.Encode(c.X)), uint32(srgb.Encode(c.Y)), uint32(srgb.Encode(c.Z))
	binary.LittleEndian.PutUint32(s.images[m].Pix[4*at:], r8|g8<<8|b8<<16|alpha<<24)
}

func (s *sampler) storeData(m Map, at int, c mesh.Vec3) {
	r := &s.ranges[m]
	widen(&r[0], c.X)
	widen(&r[1], c.Y)
	widen(&r[2], c.Z)
	binary.LittleEndian.PutUint32(s.images[m].Pix[4*at:], level(c.X)|level(c.Y)<<8|level(c.Z)<<16|255<<24)
}

func widen(span *[2]float32, x float32) {
	if x < span[0] {
		span[0] = x
	}
	if x > span[1] {
		span[1] = x
	}
}

// level returns the byte that stands for a number from 0 to 1.
func level(x float32) uint32 {
	if x >= 1 {
		return 255
	}
	return uint32(max(int32(x*255+0.5), 0))
}
