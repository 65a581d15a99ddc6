// Package pipeline turns a source model into artifacts that fit a recipe's
// budgets, and a manifest that says what each costs. It touches no network.
//
// A refused asset is reported as a *voxkilnv1.Failure and a wrong setting as a
// *RecipeError. Any other error comes from the environment.
package pipeline

import (
	"io"
	"io/fs"
	"time"

	"github.com/voxkiln/voxkiln/internal/recipe"
	"github.com/voxkiln/voxkiln/pipeline/internal/source"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// Version changes whenever an equal source and recipe may give other bytes.
const Version = recipe.PipelineVersion

// A Source is a model to read.
type Source struct {
	// Name is the file's name, for the manifest. The format is told by content.
	Name string
	Data io.ReaderAt
	Size int64
	// Files holds the side files that the model names. It may be nil. One from
	// os.Root keeps links from leading out of it, and one from os.DirFS does not.
	Files fs.FS
	// Dir is the model's folder in Files, with forward slashes, if that is not the top.
	Dir string
	// SHA256 is Data's hash in lower-case hexadecimal, if the caller has it. It saves
	// a pass over Data, and goes into the manifest unchecked.
	SHA256 string
}

func (s Source) file() source.File {
	return source.File{Name: s.Name, Data: s.Data, Size: s.Size, Files: s.Files, Dir: s.Dir}
}

// Options say what to make of a source. The zero value bakes for the "game" profile.
type Options struct {
	// Shot says what Views draws. The default is a turntable.
	Shot *voxkilnv1.Shot
	// Asset is the manifest's id. The default is the source's name without its extension.
	Asset string
	// Recipe is resolved against the built-in profiles, unless it is resolved already.
	Recipe *voxkilnv1.Recipe
	Limits Limits
	// Against, for Validate alone, is the source that the model was made from, to compare it with.
	Against *Source
	// Progress hears the stage's name and the share of the whole job that is
	// done. Calls never overlap.
	Progress func(stage string, done float64)
	// Timed hears how long each stage took, and each step inside one, as "reduce/gate".
	// A step may come more than once. Calls never overlap.
	Timed func(stage string, took time.Duration)
	// Admit is called once the source has been read, with an estimate of the bytes
	// of memory that the whole job takes. The job waits for it to return.
	Admit func(memory int64)
}

// A Result is a baked asset, within its budgets.
type Result struct {
	Manifest *voxkilnv1.Manifest
	// Files holds each artifact's bytes by its name.
	Files map[string][]byte
}
