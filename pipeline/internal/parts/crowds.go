package parts

import (
	"cmp"
	"slices"

	"github.com/voxkiln/voxkiln/mesh"
)

const (
	// FewestFaces keep the shape of a ball.
	FewestFaces = 20

	fewestInCrowd, boxFaces = 8, 12
)

// A Crowd is the shells of a primitive that are copies of one another, such as rivets, or are all boxes,
// or make up most of it with the same number of faces each, as leaves do.
// An artist placed those, however small they are, while the crumbs that a generator leaves all differ.
type Crowd struct {
	Shells []uint32
	// Faces is how many they need to keep their shapes.
	Faces int
}

// CrowdFaces returns the most of a model's faces that its crowds may take: half, or a
// smaller share of a coarse model, which needs every face for its outline.
func CrowdFaces(faces int) int {
	const coarseBelow = 5000
	return faces * min(faces, coarseBelow) / coarseBelow / 2
}

// A form tells a shell's shape, wherever it is and however it is turned or scaled.
type form struct {
	shell uint32
	faces int
	// plumpness is its area over the square of the length of its edges.
	plumpness float64
}

// Crowd finds that of the faces which were laid out.
func (l Layout) Crowd(positions []mesh.Vec3, indices []uint32) (crowd Crowd) {
	if len(l.Shells) < fewestInCrowd {
		return crowd
	}
	forms := l.forms(positions, indices)
	for len(forms) > 0 {
		peers := forms[:runOf(forms, func(f form) bool { return f.faces == forms[0].faces })]
		forms = forms[len(peers):]
		if 2*len(peers)*peers[0].faces > len(indices)/3 && len(peers) >= fewestInCrowd {
			crowd.add(peers)
			continue
		}
		// Among very many crumbs, a few are alike by chance.
		enough := max(fewestInCrowd, len(peers)/20)
		for len(peers) > 0 {
			const tolerance = 1.002
			alike := runOf(peers, func(f form) bool { return f.faces == boxFaces || f.plumpness <= tolerance*peers[0].plumpness })
			if alike >= enough {
				crowd.add(peers[:alike])
			}
			peers = peers[alike:]
		}
	}
	return crowd
}

func (c *Crowd) add(copies []form) {
	for _, f := range copies {
		c.Shells = append(c.Shells, f.shell)
		c.Faces += min(f.faces, FewestFaces)
	}
}

// runOf counts the forms before the first that is not like them.
func runOf(forms []form, like func(form) bool) (count int) {
	for count < len(forms) && like(forms[count]) {
		count++
	}
	return count
}

// forms returns those of the shells that have an area, by faces and then by plumpness.
func (l Layout) forms(positions []mesh.Vec3, indices []uint32) []form {
	faces, edges := make([]int, len(l.Shells)), make([]float64, len(l.Shells))
	for corners := range slices.Chunk(indices, 3) {
		a, b, c := positions[corners[0]], positions[corners[1]], positions[corners[2]]
		shell := l.ShellOf[corners[0]]
		faces[shell]++
		edges[shell] += float64(a.Sub(b).Len() + b.Sub(c).Len() + c.Sub(a).Len())
	}
	var forms []form
	for i, extent := range l.Shells {
		if plumpness := extent.Area / (edges[i] * edges[i]); plumpness > 0 {
			forms = append(forms, form{uint32(i), faces[i], plumpness})
		}
	}
	slices.SortStableFunc(forms, func(a, b form) int { return cmp.Or(a.faces-b.faces, cmp.Compare(a.plumpness, b.plumpness)) })
	return forms
}
