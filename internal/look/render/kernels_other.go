//go:build !amd64 || purego

package render

import "github.com/voxkiln/voxkiln/mesh"

func (b *batch) fill() { b.fillPortably(nil) }

func (l *lighting) light(n int) { l.lightPortably(n) }

func (l *lens) projectQuickly([]mesh.Vec3, []vertex) (done int) { return 0 }

func (f *Frame) insideQuickly(int, []uint8) (done int) { return 0 }

func (w *exposureMeter) countQuickly(face, _ int) (next int) { return face }

func (s *shader) list(above, below []uint32, x int, share bool) (next, n int) {
	return s.listPortably(above, below, x, share)
}

func (s *shader) place(f *Frame, n, y int) { s.placePortably(f, n, y) }

func (s *shader) sum(row []Quad, n int) { s.sumPortably(row, n) }
