package pipeline

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/voxkiln/voxkiln/internal/fault"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

const modelName = "model.glb"

// reduceAll makes model.glb and each further level of detail.
func (j *job) reduceAll(ctx context.Context) error {
	levels := slices.Concat([]uint32{j.recipe.GetTargetFaces()}, j.recipe.Lods)
	above := byteLimits{j.sourceBytes(), j.recipe.GetMaxGpuBytes()}
	for lod, faces := range levels {
		s := search{job: j, file: modelName, above: "its source", target: int(faces), most: int(j.recipe.GetMaxFaces())}
		if lod > 0 {
			s.file, s.above, s.most = fmt.Sprintf("model.lod%d.glb", lod), "the level above", s.target
		}
		s.progress = func(share float64) { j.advance((float64(lod) + share) / float64(len(levels))) }
		c, err := s.run(ctx, above)
		if err != nil {
			return err
		}
		above = byteLimits{len(c.data), float64(c.cost.GPUBytes)}
		j.findings.Take(c.findings)
		if err := j.enforce(s.file, j.meshBudgets(c.cost)); err != nil {
			return err
		}
		a := meshArtifact(s.file, voxkilnv1.KindMesh, c.cost)
		a.Lod, a.Textures, a.Quality = new(uint32(lod)), &c.textures, c.quality
		j.publish(a, c.data)
		if lod == 0 {
			j.model = c.model
		}
	}
	return nil
}

// sourceBytes is what a reduced model should be no larger than. Only a plain glTF's size compares with a result's.
func (j *job) sourceBytes() int {
	if !j.fromGLTF || slices.ContainsFunc(j.cost.Requires, isCompression) {
		return int(j.recipe.GetMaxBytes())
	}
	return int(j.cost.FileBytes)
}

func isCompression(extension string) bool { return strings.HasSuffix(extension, "_compression") }

// A search looks for the best undamaged mesh artifact within the budgets.
type search struct {
	*job
	// above says what the file should be no larger than.
	file, above  string
	target, most int
	progress     func(share float64)
	// steps counts the drafts so far, of which there is no telling the number.
	steps float64
	// leader is the best candidate so far at the current number of faces.
	leader *candidate
	// capped is set once a limit on bytes has cost some quality.
	capped bool
}

type byteLimits struct {
	file int
	gpu  float64
}

// run keeps a reduced model within the bytes of what is above it, unless nothing that small is sound.
func (s *search) run(ctx context.Context, above byteLimits) (*candidate, error) {
	limits := byteLimits{int(s.recipe.GetMaxBytes()), s.recipe.GetMaxGpuBytes()}
	capped := byteLimits{min(above.file, limits.file), min(above.gpu, limits.gpu)}
	if capped == limits || drawnTriangles(s.scene) <= s.target {
		return s.within(ctx, limits)
	}
	c, err := s.within(ctx, capped)
	if _, refused := errors.AsType[*voxkilnv1.Failure](err); !refused || !s.capped {
		return c, err
	}
	if c, err = s.within(ctx, limits); err == nil && (len(c.data) > capped.file || float64(c.cost.GPUBytes) > capped.gpu) {
		c.findings.Add(fault.LargerThanSource, "%s is larger than %s, because nothing smaller was sound", s.file, s.above)
	}
	return c, err
}

// within tries the target, and then fewer faces while bytes are short, or more while the gate fails.
func (s *search) within(ctx context.Context, limits byteLimits) (*candidate, error) {
	source := drawnTriangles(s.scene)
	first := min(s.target, source)
	var smallest *budget
	for faces := first; ; {
		c, err := s.best(ctx, faces, limits)
		s.capped = s.capped || c != nil && c.squeezed
		switch {
		case err != nil:
			return nil, err
		case c == nil && smallest != nil:
			return nil, smallest.failure("the smallest " + s.file)
		case c == nil && faces >= min(s.most, source):
			return nil, fault.New(voxkilnv1.ReasonEmptyResult, s.moreFaces(faces >= source), "nothing is left of %s at %s faces", s.file, comma(faces))
		case c == nil:
			faces = min(2*faces, s.most, source)
		case c.over == nil && c.quality.Passed:
			s.noteFaces(c, first, faces, smallest != nil && smallest.limit != float64(s.recipe.GetMaxBytes()) && smallest.limit != s.recipe.GetMaxGpuBytes())
			return c, nil
		case c.over != nil && faces > first:
			return nil, c.over.failure("the smallest undamaged " + s.file)
		case c.over != nil:
			shrunk := smallest == nil || c.over.figure < 0.98*smallest.figure
			smallest = c.over
			if faces = int(float64(c.cost.Triangles) * min(0.95, 0.97*c.over.limit/c.over.figure)); !shrunk || faces < 1 {
				return nil, smallest.failure("the smallest " + s.file)
			}
		case smallest != nil:
			return nil, smallest.failure("the smallest " + s.file + " short of damage")
		case c.squeezed:
			return nil, s.tooLow(c, "raise --max-bytes or --max-gpu-bytes")
		case faces >= min(s.most, source):
			return nil, s.tooLow(c, s.moreFaces(faces >= source))
		default:
			faces = min(2*faces, s.most, source)
		}
	}
}

func (s *search) moreFaces(allKept bool) string {
	switch {
	case allKept:
		return "use another --textures mode, or raise --max-texture-size"
	case s.file != modelName:
		return "give --lods more faces"
	}
	return "raise --faces"
}

func (s *search) noteFaces(c *candidate, first, faces int, capped bool) {
	switch got := comma(c.cost.Triangles); {
	case faces < first && capped:
		c.findings.Add(fault.FacesLoweredToSource, "%s has %s faces, so as to be no larger than %s", s.file, got, s.above)
	case faces < first:
		c.findings.Add(fault.FacesLowered, "%s has %s faces, not %s, to fit its byte budgets", s.file, got, comma(first))
	case faces > first:
		c.findings.Add(fault.FacesRaised, "%s has %s faces, because at %s it would be damaged", s.file, got, comma(first))
	case int(c.cost.Triangles) > first:
		c.findings.Add(fault.FacesRaised, "%s has %s faces, not %s, because its borders are locked", s.file, got, comma(first))
	}
}
