// Package exchange is what a worker and a job's child process say to each other:
// JSON values on the child's standard input and output, and files in the job's folder.
package exchange

import (
	"encoding/json"
	"fmt"
	"path/filepath"

	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/recipe"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// A Request is the first value on a child's standard input. Each later one answers a request for memory with a new cap.
type Request struct {
	Dir                   Dir
	Kind, Asset, Filename string
	// Recipe is resolved. Subject is the manifest that a views job draws, and Shot says how.
	Recipe, Subject, Shot json.RawMessage
	Limits                recipe.Limits
	// SHA256 is the source's, which the worker has checked.
	SHA256 string
	// Memory is the cap in bytes.
	Memory int64
}

// A Progress is one line of a child's standard output.
type Progress struct {
	Stage string
	Done  float64
	// Memory, if set, asks for that many bytes.
	Memory int64
}

// A Dir is the path of a job's folder. No file in it is named by a user.
type Dir string

// Source is where the worker puts the upload.
func (d Dir) Source() string { return filepath.Join(string(d), "source") }

// Viewed is where the worker puts the published artifact that has index i in the subject.
func (d Dir) Viewed(i int) string { return filepath.Join(string(d), fmt.Sprint("published-", i)) }

// Result is where the child puts a Job, as JSON, that has only a manifest, a report, views or a failure.
func (d Dir) Result() string { return filepath.Join(string(d), "result.json") }

// Artifact is where the child puts the file of the result's artifact or view with index i.
func (d Dir) Artifact(i int) string { return filepath.Join(string(d), fmt.Sprint("artifact-", i)) }

// InternalFailure is how either process reports an error that is no fault of the source.
func InternalFailure(err error) *voxkilnv1.Failure {
	return fault.New(voxkilnv1.ReasonInternal, "look for this job in the worker's log, then upload again", "%v", err)
}
