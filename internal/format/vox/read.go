package vox

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/voxkiln/voxkiln/internal/fault"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
	"github.com/voxkiln/voxkiln/voxelize"
)

// A pose permutes, mirrors and moves: row i of the result is sign[i] times
// coordinate from[i], plus shift[i].
type pose struct{ from, sign, shift [3]int }

var unmoved = pose{from: [3]int{0, 1, 2}, sign: [3]int{1, 1, 1}}

// then returns the pose that applies p and then outer.
func (p pose) then(outer pose) (out pose) {
	for i, k := range outer.from {
		out.from[i], out.sign[i] = p.from[k], outer.sign[i]*p.sign[k]
		out.shift[i] = outer.sign[i]*p.shift[k] + outer.shift[i]
	}
	return out
}

func (n *node) pose() (pose, error) {
	p := unmoved
	if n.translation != "" {
		var x, y, z int32
		if _, err := fmt.Sscan(n.translation, &x, &y, &z); err != nil {
			return p, malformed("%q is not a translation", n.translation)
		}
		p.shift = [3]int{int(x), int(y), int(z)}
	}
	if n.rotation != "" {
		bits, err := strconv.Atoi(n.rotation)
		first, second := bits&3, bits>>2&3
		if err != nil || first == second || first == 3 || second == 3 {
			return p, malformed("%q is not a rotation", n.rotation)
		}
		p.from = [3]int{first, second, 3 - first - second}
		for i := range p.sign {
			p.sign[i] = 1 - 2*(bits>>(4+i)&1)
		}
	}
	return p, nil
}

type instance struct {
	*model
	pose
}

// cell returns where a model's cell lies, in a grid's axes.
func (in *instance) cell(v [3]int) [3]int {
	var world [3]int
	for i, k := range in.from {
		if world[i] = v[k] - in.size[k]/2; in.sign[i] < 0 {
			world[i] = -1 - world[i]
		}
		world[i] += in.shift[i]
	}
	return [3]int{world[0], world[2], -1 - world[1]}
}

// instances walks the graph. A file without one shows its first model.
func (f *file) instances() ([]instance, error) {
	if f.nodes[0] == nil {
		return []instance{{&f.models[0], unmoved}}, nil
	}
	const mostVisits, deepest = 1 << 20, 1 << 10
	var (
		found  []instance
		visits int
		visit  func(id, depth int, outer pose) error
	)
	visit = func(id, depth int, outer pose) error {
		n := f.nodes[id]
		switch visits++; {
		case n == nil:
			return malformed("there is no node %d", id)
		case visits > mostVisits || depth > deepest:
			return malformed("the scene graph has a cycle, or no end, at node %d", id)
		case n.model >= len(f.models):
			return malformed("node %d shows model %d of %d", id, n.model, len(f.models))
		case n.hidden || f.hiddenLayers[n.layer]:
			return nil
		case n.model >= 0:
			found = append(found, instance{&f.models[n.model], outer})
		}
		own, err := n.pose()
		for _, child := range n.children {
			if err == nil {
				err = visit(child, depth+1, own.then(outer))
			}
		}
		return err
	}
	err := visit(0, 0, unmoved)
	return found, err
}

// Read places the visible models of a file in one grid of unit cells, whose
// Origin is where the file has it. It refuses more than maxVoxels, instances counted.
func Read(data []byte, maxVoxels int64) (*voxelize.Grid, error) {
	f, err := parse(data)
	if err != nil {
		return nil, err
	}
	var instances []instance
	if len(f.models) > 0 {
		if instances, err = f.instances(); err != nil {
			return nil, err
		}
	}
	if len(instances) == 0 {
		return nil, fault.New(voxkilnv1.ReasonEmptyResult, "save it from MagicaVoxel with a model shown", "the file shows no model")
	}
	low, size, err := extent(instances, maxVoxels)
	if err != nil {
		return nil, err
	}

	g := voxelize.NewGrid(size)
	g.Origin = [3]float64{float64(low[0]), float64(low[1]), float64(low[2])}
	if g.Palette = f.palette; g.Palette == nil {
		g.Palette = defaultPalette()
	}
	if f.version >= 200 { // Where instances overlap, the earlier one then wins.
		slices.Reverse(instances)
	}
	for _, in := range instances {
		for v := range slices.Chunk(in.voxels, 4) {
			if c := in.cell([3]int{int(v[0]), int(v[1]), int(v[2])}); v[3] != 0 {
				g.Set(voxelize.Cell{X: c[0] - low[0], Y: c[1] - low[1], Z: c[2] - low[2]}, v[3])
			}
		}
	}
	return g, nil
}

// extent returns the box around the instances, if it and they are within the limits.
func extent(instances []instance, maxVoxels int64) (low, size [3]int, err error) {
	low, high := [3]int{math.MaxInt, math.MaxInt, math.MaxInt}, [3]int{math.MinInt, math.MinInt, math.MinInt}
	var voxels int64
	for _, in := range instances {
		if s := in.size; min(s[0], s[1], s[2]) < 1 || max(s[0], s[1], s[2]) > tileSide {
			return low, size, malformed("a model is %d x %d x %d, where each side must be from 1 to %d", s[0], s[1], s[2], tileSide)
		}
		voxels += int64(len(in.voxels) / 4)
		a, b := in.cell([3]int{}), in.cell([3]int{in.size[0] - 1, in.size[1] - 1, in.size[2] - 1})
		for axis := range low {
			low[axis], high[axis] = min(low[axis], a[axis], b[axis]), max(high[axis], a[axis], b[axis])
			size[axis] = high[axis] - low[axis] + 1
		}
	}
	if side := slices.Max(size[:]); side > voxelize.MaxSide {
		return low, size, fault.Limit("the longest side in voxels", int64(side), voxelize.MaxSide, "split the scene")
	}
	if voxels > maxVoxels {
		return low, size, fault.Limit("the number of voxels, instances counted,", voxels, maxVoxels, "split the scene")
	}
	return low, size, nil
}
