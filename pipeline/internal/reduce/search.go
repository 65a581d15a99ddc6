package reduce

import (
	"context"
	"fmt"

	"github.com/voxkiln/voxkiln/internal/base/figures"
	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/recipe"
	"github.com/voxkiln/voxkiln/pipeline/internal/budget"
	"github.com/voxkiln/voxkiln/pipeline/internal/gate"
	"github.com/voxkiln/voxkiln/pipeline/internal/levels"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// mostRounds of giving faces to weak parts are tried before the whole model gets more.
const mostRounds = 3

// A search looks for the best undamaged mesh artifact within the budgets. Its counts of faces leave out the helpers'.
type search struct {
	*reducer
	lod  int
	file string
	// levelShare is its faces over the model's, as the recipe gives them.
	levelShare   float64
	target, most int
	// picked is set if no one asked for its number of faces.
	picked bool
	// spare is the bytes of the budgets that are for the further levels of a chain.
	spare byteLimits
	// above is the bytes of the source or of the level above, and modelLook the texture mode of model.glb once that is made.
	above     byteLimits
	modelLook string
	progress  func(share float64)

	// steps counts the drafts so far, of which there is no telling the number.
	steps float64
	// leader is the best candidate so far at the current number of faces, and field holds all that may yet be.
	leader *candidate
	field  []*candidate
	// firmness counts how often each primitive has been weak, and rounds how often any has at this number of faces.
	firmness map[gate.Weakness]int
	rounds   int
	// rehearsed is the last number of faces that was, and crowded is set if many primitives were weak in the last try.
	rehearsed int
	crowded   bool
	// rebaked is set from the making of a baked draft until its outlines have been mended.
	rebaked bool
	// unmended is the verdict on the best plain candidate, while they are being mended.
	unmended *gate.Verdict
}

type byteLimits struct {
	file int
	gpu  float64
}

// newSearch returns that for a level, of which 0 is the model and needs no step.
func (r *reducer) newSearch(lod int, step levels.Step) (*search, error) {
	s := &search{reducer: r, lod: lod, file: r.levelName(lod), levelShare: 1, picked: step.Picked, firmness: map[gate.Weakness]int{}}
	target, most := int(r.settings.GetTargetFaces()), int(r.settings.GetMaxFaces())
	if lod > 0 {
		s.levelShare = float64(step.Target) / float64(target)
		target, most = step.Target-r.census.helpers, step.Most
	}
	s.most = most - r.census.helpers
	s.target = min(target, s.most)
	return s, fault.WithFixes(r.census.tooManyFixed(s.file, s.levelShare, most, s.moreFaces(false)), s.moreFacesFix(false))
}

// levelName returns a level's file, or what messages call a level of a chain.
func (r *reducer) levelName(lod int) string {
	if lod > 0 && recipe.Chains(r.settings) {
		return fmt.Sprintf("level %d of %s", lod, recipe.ModelFile)
	}
	return recipe.LevelFile(recipe.ModelFile, lod)
}

// allFaces returns those that the model has once rules have cut it, and nothing else has.
func (s *search) allFaces() int { return s.census.free + s.census.reserved(s.levelShare) }

// whole reports whether a draft of that many faces loses none.
func (s *search) whole(faces int) bool {
	return faces >= s.allFaces() && !s.census.cutByRule(s.levelShare)
}

// run tries the target, and then fewer faces while bytes are short, or more while the gate fails.
func (s *search) run(ctx context.Context) (*candidate, error) {
	// What rules fix leaves the rest at least half of the target.
	reserved, most := s.census.reserved(s.levelShare), min(s.most, s.allFaces())
	first := min(max(s.target, reserved+(s.target+1)/2), most)
	var smallest *budget.Check
	for faces := s.firstWorthTrying(first, most); ; {
		switch hopeless, err := s.outOfReach(ctx, faces); {
		case err != nil:
			return nil, err
		case hopeless && faces < most && smallest == nil:
			faces = s.double(faces, most)
			continue
		case hopeless: // One try will say what is wrong.
			s.rounds = mostRounds
		}
		c, err := s.best(ctx, faces)
		switch {
		case err != nil:
			return nil, err
		case c == nil && smallest != nil:
			return nil, smallest.Failure("the smallest " + s.file)
		case c == nil && faces >= most:
			f := fault.New(voxkilnv1.ReasonEmptyResult, s.moreFaces(s.whole(faces)),
				"nothing is left of %s at %s faces", s.file, figures.Count(faces))
			return nil, fault.WithFixes(f, s.moreFacesFix(s.whole(faces)))
		case c == nil:
			faces = min(2*faces, most)
		case c.sound():
			s.note(c, first, faces)
			return c, nil
		case c.over != nil && faces > first:
			return nil, c.over.Failure("the smallest undamaged " + s.file)
		case c.over != nil:
			shrunk := smallest == nil || c.over.Figure < 0.98*smallest.Figure
			smallest = c.over
			faces = int(float64(int(c.Cost.Triangles)-s.census.helpers) * min(0.95, 0.97*c.over.Limit/c.over.Figure))
			if !shrunk || faces <= reserved {
				return nil, smallest.Failure("the smallest " + s.file)
			}
		case s.mendable(c) && !s.whole(faces):
			s.strengthen(c.verdict.Weak)
			s.crowded = len(s.firmness) >= manyWeak
		case smallest != nil:
			return nil, smallest.Failure("the smallest " + s.file + " short of damage")
		case c.squeezed && len(c.verdict.Weak) == 0 && !c.verdict.Misshapen():
			return nil, s.damaged(c, "raise --max-bytes or --max-gpu-bytes", budget.MoreBytes(s.settings))
		case faces >= most:
			return nil, s.damaged(c, s.moreFaces(s.whole(faces)), s.moreFacesFix(s.whole(faces)))
		default:
			faces = s.double(faces, most)
		}
	}
}

// double returns the next number of faces to try, at which no part is yet known to be weak.
func (s *search) double(faces, most int) int {
	s.rounds = 0
	clear(s.firmness)
	return min(2*faces, most)
}

// firstWorthTrying skips the doublings at which model.glb is sure to lose a part.
func (s *search) firstWorthTrying(faces, most int) int {
	if s.lod > 0 {
		return faces
	}
	for floor := floorOf(s.scene, s.settings, faces); faces < min(floor, most); {
		faces = min(2*faces, most)
	}
	return faces
}

// mendable reports whether a candidate might pass if its weak parts took faces from the others.
func (s *search) mendable(c *candidate) bool {
	return c.over == nil && len(c.verdict.Weak) > 0 && !c.verdict.WantsFaces && s.rounds < mostRounds
}

func (s *search) strengthen(weak []gate.Weakness) {
	s.rounds++
	if s.source != nil {
		weak = s.inModel(weak)
	}
	done := map[gate.Weakness]bool{}
	for _, w := range weak {
		if !done[w] {
			done[w] = true
			s.firmness[w]++
		}
	}
}

func (s *search) moreFaces(allKept bool) string {
	switch {
	case allKept:
		return "use another --textures mode, or raise --max-texture-size"
	case s.census.cutByRule(s.levelShare) && s.lod == 0:
		return "raise --faces, or the faces that a rule gives"
	case s.source != nil:
		return "give --lods more faces, or use --lod-layout files, whose levels have textures of their own"
	case s.lod > 0:
		return "give --lods more faces"
	}
	return "raise --faces"
}

// moreFacesFix is moreFaces as a change of settings, or nil where there is no telling which would help.
func (s *search) moreFacesFix(allKept bool) *voxkilnv1.Fix {
	switch {
	case allKept && s.settings.GetTextures() == recipe.TexturesAuto, s.lod > 0 && s.picked:
		return nil
	case allKept:
		return fault.Set(&voxkilnv1.Recipe{Textures: new(recipe.TexturesAuto)})
	case s.lod > 0:
		return fault.Set(&voxkilnv1.Recipe{AutoLods: new(true)})
	}
	return budget.MoreFaces(s.settings)
}

// damaged refuses a candidate that has not passed the gate.
func (s *search) damaged(c *candidate, remedy string, fix *voxkilnv1.Fix) error {
	failure := fault.WithFixes(c.verdict.Failure(s.file, c.Cost.Triangles, remedy), fix)
	if !c.verdict.OnlyPartsFail() {
		return failure
	}
	return fault.WithFixes(failure, recipe.Allowing(s.settings, fault.PartLost.Code))
}

// note records how a candidate differs from what was asked for.
func (s *search) note(c *candidate, first, faces int) {
	c.findings.Take(c.verdict.Findings)
	got, asked := figures.Count(c.Cost.Triangles), figures.Count(min(first, s.target)+s.census.helpers)
	switch {
	case s.picked:
	case faces < first:
		c.findings.Add(fault.FacesLowered, "%s has %s faces, not %s, to fit its byte budgets", s.file, got, asked)
	case faces > first:
		c.findings.Add(fault.FacesRaised, "%s has %s faces, because at %s it would be damaged", s.file, got, asked)
	case first > s.target:
		c.findings.Add(fault.FacesRaised, "%s has %s faces, not %s, because of the parts that rules fix", s.file, got, asked)
	case int(c.Cost.Triangles) > first+s.census.helpers:
		c.findings.Add(fault.FacesRaised, "%s has %s faces, not %s, because its borders are locked", s.file, got, asked)
	}
	if s.source == nil && !s.whole(first) && (len(c.Data) > s.above.file || float64(c.Cost.GPUBytes) > s.above.gpu) {
		above := "its source"
		if s.lod > 0 {
			above = "the level above"
		}
		c.findings.Add(fault.LargerThanSource, "%s is larger than %s, because anything smaller would lose faces or textures", s.file, above)
	}
}
